"""Adds semantic similarity to the word scores. The caller supplies the model."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from vault_memory.search.language import analysis
from vault_memory.search.language.query import Query
from vault_memory.search.ranking.bm25 import Scores, idf
from vault_memory.search.storage.snapshot import Snapshot

MEANING_WEIGHT = 5.5  # the score of an identical meaning, in IDFs of a word that only one record has
CONVERSATION_SHARE = 0.3  # of the closeness of the nearest record from its conversation: they share a subject
STOP_WORD_WEIGHT = 0.2  # in the query's vector, where the rarest word has 1
MIN_COSINE = 0.22  # every text is somewhat near, so a hit that shares no word must be this near
_MAX_BY_MEANING = 100  # hits that need share no word


@dataclass(frozen=True)
class Nearness:
    """How near each record is to one query. Those that have no vector yet are absent."""

    closeness: Mapping[int, float]  # 0 to 1, for ranking
    nearest: Iterable[tuple[int, float]]  # keys with a cosine of MIN_COSINE or more, highest first


Meaning = Callable[[Sequence[tuple[str, float]]], Nearness]
"""Takes the words of a query in order, each with its weight."""


def found(near: Nearness, among: Set[int], *, alone: bool) -> set[int]:
    """Return the records that are near enough to be hits. `alone` means that no word matched anywhere."""
    nearest = dict(islice((pair for pair in near.nearest if pair[0] in among), _MAX_BY_MEANING))
    is_chance = alone and max(nearest.values(), default=0) < _chance(len(near.closeness))
    return set() if is_chance else set(nearest)


def credit(
    snapshot: Snapshot, scores: Scores, by_word: Sequence[Scores], near: Nearness, others: Set[int]
) -> None:
    """Raise the scores of the records that match by how near they are, and score the `others` by that."""
    closeness = _closeness(scores, by_word, others, near.closeness)
    sessions = snapshot.sessions
    of_session: dict[int, float] = defaultdict(float)
    for key, own in closeness.items():
        of_session[sessions[key]] = max(own, of_session[sessions[key]])
    unit = MEANING_WEIGHT * idf(1, len(snapshot.rows))
    for key, own in closeness.items():
        scores[key] = scores.get(key, 0.0) + unit * (own + CONVERSATION_SHARE * of_session[sessions[key]])


def weighted_words(snapshot: Snapshot, query: Query, period_terms: Set[str]) -> list[tuple[str, float]]:
    """Weight each word by its IDF, since a name that most records have says little about the subject."""
    total = len(snapshot.rows)

    def weight(word: str) -> float:
        counts = [
            min(total, snapshot.count(term)) for term in set(analysis.content_words(word)) - period_terms
        ]
        return idf(min(counts), total) / idf(0, total) if counts else STOP_WORD_WEIGHT

    words = [word.spelling for word in query.words] if query.has_operators else query.text.split()
    return [(word, weight(word)) for word in words]


def _chance(records: int) -> float:
    """Return the best cosine to expect by chance: about 0.25 among 10, 0.3 among 100, and at most 0.35."""
    return min(0.35, 0.2 + 0.05 * math.log10(1 + records))


def _closeness(
    scores: Scores, by_word: Sequence[Scores], others: Set[int], known: Mapping[int, float]
) -> dict[int, float]:
    closeness = {key: known[key] for key in scores.keys() | others if key in known}
    best, best_score = max(closeness.values(), default=0.0), max(scores.values(), default=0.0)
    # For a record that has no vector yet, estimate the closeness from its word score.
    closeness |= {key: best * score / best_score for key, score in scores.items() if key not in known}
    # Embeddings underrate exact matches. Shift the records that have every query word up, until their
    # best equals the top closeness.
    complete = set(scores).intersection(*by_word)
    lift = best - max(map(closeness.__getitem__, complete), default=0.0)
    return closeness | {key: closeness[key] + lift for key in complete}
