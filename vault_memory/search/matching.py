"""Finds the records that match each word of a query, and scores that word in them with BM25."""

import math
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass

from vault_memory.search import analysis, spelling, vocabulary
from vault_memory.search.query import Query, Word
from vault_memory.search.record import LENGTH
from vault_memory.search.snapshot import Snapshot

Scores = dict[int, float]

# BM25's k1 and b, both low: in a short note, neither repetition nor length says much.
SATURATION = 0.8
LENGTH_BIAS = 0.25
FELLOW_WEIGHT = 0.6
_MOST_WORDS_GUESSED = 8  # guessing reads the whole vocabulary, and a pasted log is full of unknown words


def rarity(holders: int, total: int) -> float:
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
            own = self._weights(word)
            scores = self._scores(own, word.weight)
            others = [
                (dict.fromkeys(self.snapshot.holding(phrase), 1.0), FELLOW_WEIGHT)
                for phrase in vocabulary.fellows(word.term, sequence)
                if not word.all_parts
            ]
            if not scores and spelling.worth_guessing(word) and guessed < _MOST_WORDS_GUESSED:
                guessed += 1
                guesses = spelling.guesses(word.spelling, self.snapshot.spellings)
                others += ((self.snapshot.weights(term), trust) for term, trust in guesses.items())
            for weights, trust in others:
                # A stand-in is never taken to be rarer than the word itself.
                for key, score in self._scores(weights, word.weight * trust, len(own)).items():
                    scores[key] = max(score, scores.get(key, 0.0))
            yield scores

    def exactly(self, word: Word) -> Scores:
        return self._scores(self._weights(word), word.weight)

    def _weights(self, word: Word) -> dict[int, float]:
        weights = self.snapshot.weights(word.term)
        for part in word.all_parts:
            if weights and part != word.term:
                weights = {key: weights[key] for key in weights.keys() & self.snapshot.weights(part)}
        return weights

    def _scores(self, weights: Mapping[int, float], factor: float, least_holders: int = 0) -> Scores:
        rows = self.snapshot.rows
        top = factor * rarity(max(len(weights), least_holders), len(rows)) * (SATURATION + 1)
        fixed = SATURATION * (1 - LENGTH_BIAS)
        per_word = SATURATION * LENGTH_BIAS / self.snapshot.mean_length
        return {
            key: top * weight / (weight + fixed + per_word * rows[key][LENGTH])
            for key, weight in weights.items()
            if self.among is None or key in self.among
        }
