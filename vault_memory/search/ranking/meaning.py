"""Adds nearness in meaning to the scores of words. Whoever searches brings the model."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from vault_memory.search.language import analysis
from vault_memory.search.language.query import Query
from vault_memory.search.ranking.bm25 import Scores, idf
from vault_memory.search.storage.snapshot import Snapshot

MEANING_WEIGHT = 5.5  # what the very same meaning is worth, in words that only one record has
SESSION_SHARE = 0.3
SMALL_WORD_WEIGHT = 0.2
LEAST_COSINE = 0.22
_MAX_BY_MEANING = 100


@dataclass(frozen=True)
class Nearness:
    """How the records stand to one query. Those that have no vector yet are absent."""

    closeness: Mapping[int, float]  # 0 to 1, for ranking
    nearest: Iterable[tuple[int, float]]  # keys with a cosine of LEAST_COSINE or more, highest first


Meaning = Callable[[Sequence[tuple[str, float]]], Nearness]
"""Takes the words of a query in order, each with its weight."""


def found(near: Nearness, among: Set[int] | None, *, alone: bool) -> set[int]:
    """The records that are near enough to be hits. `alone` says that no word matched anywhere."""
    nearest = dict(
        islice((pair for pair in near.nearest if among is None or pair[0] in among), _MAX_BY_MEANING)
    )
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
        scores[key] = scores.get(key, 0.0) + unit * (own + SESSION_SHARE * of_session[sessions[key]])


def weighted_words(snapshot: Snapshot, query: Query, dating: Set[str]) -> list[tuple[str, float]]:
    """A word counts by its rarity here: a name that is in every other record says little of the subject."""
    total = len(snapshot.rows)

    def weight(word: str) -> float:
        counts = [min(total, snapshot.count(term)) for term in set(analysis.content_words(word)) - dating]
        return idf(min(counts), total) / idf(0, total) if counts else SMALL_WORD_WEIGHT

    words = [word.spelling for word in query.words] if query.has_operators else query.text.split()
    return [(word, weight(word)) for word in words]


def _chance(records: int) -> float:
    """How near the nearest record may be by chance: about 0.25 among 10, 0.3 among 100, 0.35 among more."""
    return min(0.35, 0.2 + 0.05 * math.log10(1 + records))


def _closeness(
    scores: Scores, by_word: Sequence[Scores], others: Set[int], known: Mapping[int, float]
) -> dict[int, float]:
    closeness = {key: known[key] for key in scores.keys() | others if key in known}
    best, best_score = max(closeness.values(), default=0.0), max(scores.values(), default=0.0)
    # A record that still waits for its vector is taken to be as near as its words suggest.
    closeness |= {key: best * score / best_score for key, score in scores.items() if key not in known}
    # A model blurs exact names and long texts, so of the records with every word, one is as near as any.
    complete = set(scores).intersection(*by_word)
    lift = best - max(map(closeness.__getitem__, complete), default=0.0)
    return closeness | {key: closeness[key] + lift for key in complete}
