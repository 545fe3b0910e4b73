"""Finds the records that match each word of a query, and scores that word in them with BM25."""

import math
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass

from vault_memory.search.language import analysis, spelling, synonyms, word_forms
from vault_memory.search.language.query import Query, Word
from vault_memory.search.ranking import term_weights
from vault_memory.search.storage.snapshot import Snapshot

Scores = dict[int, float]

K1 = 3.0  # BM25's k1: the weight at which a word earns half of what it can
NAME_WEIGHT = 0.4
STAND_IN_WEIGHT = 0.6  # a synonym, or a word that may be another form of this one
_TOP_SCORE = 1.6  # in IDFs. One mention in a one-line fact then earns about 1, the unit of every other weight
_MAX_WORDS_GUESSED = 8  # guessing reads the whole vocabulary, and a pasted log is full of unknown words


def idf(holders: int, total: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


@dataclass(frozen=True)
class Matcher:
    snapshot: Snapshot
    among: Set[int] | None

    def each_word(self, query: Query) -> Iterator[Scores]:
        """A record scores once for a word, by the best of the word itself and what may stand for it."""
        sequence = analysis.words(query.text)
        guessed = 0
        for word in query.words:
            sure = word_forms.sure_forms(word.typed, self.snapshot.languages)
            own = self._any_of(sure, self._weights(word))
            scores = self._scores(own, word.weight)
            loose = word_forms.loose_forms(word.typed, query.text, is_found=bool(own))
            others = [(self._any_of(loose, {}), STAND_IN_WEIGHT)]
            others += (
                (dict.fromkeys(self.snapshot.holding(phrase), K1), STAND_IN_WEIGHT)
                for phrase in synonyms.synonyms_of(word.term, sequence)
                if not word.all_parts
            )
            if not scores and spelling.worth_guessing(word) and guessed < _MAX_WORDS_GUESSED:
                guessed += 1
                guesses = spelling.guesses(word.spelling, self.snapshot.spellings)
                others += ((self.snapshot.weights(term), trust) for term, trust in guesses.items())
            for weights, trust in others:
                # A stand-in is never taken to be rarer than the word itself.
                for key, score in self._scores(weights, word.weight * trust, len(own)).items():
                    scores[key] = max(score, scores.get(key, 0.0))
            self._credit_names(scores, {word.term, *sure}, self._idf(len(own)) * word.weight)
            for key in self._where_stop_word(word, query):
                scores.pop(key, None)
            yield scores

    def exactly(self, word: Word) -> Scores:
        return self._scores(self._weights(word), word.weight)

    def _weights(self, word: Word) -> dict[int, float]:
        weights = self.snapshot.weights(word.term)
        for part in word.all_parts:
            if weights and part != word.term:
                weights = {key: weights[key] for key in weights.keys() & self.snapshot.weights(part)}
        return weights

    def _any_of(self, terms: Iterable[str], best: dict[int, float]) -> dict[int, float]:
        """Raise each record's weight in `best` to the highest that it gives one of these terms."""
        for term in terms:
            for key, weight in self.snapshot.weights(term).items():
                best[key] = max(weight, best.get(key, 0.0))
        return best

    def _credit_names(self, scores: Scores, terms: Set[str], idf: float) -> None:
        """A word of a name scores again, whatever the note's length, and more in a short name."""
        for key, share in self._any_of(map(term_weights.in_name, terms), {}).items():
            if key in scores:
                scores[key] += NAME_WEIGHT * idf * (1 + share)

    def _where_stop_word(self, word: Word, query: Query) -> Iterator[int]:
        """The records in whose language this word is a stop word, and some other word of the query is not."""
        for language, keys in self.snapshot.languages.items():
            if word_forms.is_stop_word(word.spelling, language) and not all(
                word_forms.is_stop_word(other.spelling, language) for other in query.words
            ):
                yield from keys

    def _idf(self, holders: int) -> float:
        return idf(holders, len(self.snapshot.rows))

    def _scores(self, weights: Mapping[int, float], factor: float, least_holders: int = 0) -> Scores:
        top = factor * self._idf(max(len(weights), least_holders)) * _TOP_SCORE
        return {
            key: top * weight / (weight + K1)
            for key, weight in weights.items()
            if self.among is None or key in self.among
        }
