"""Scores records against a query."""

import math
from collections import defaultdict
from collections.abc import Iterable, Set
from datetime import datetime
from itertools import islice

from vault_memory.search import analysis
from vault_memory.search.query import Query, Word, plain_words
from vault_memory.search.record import Match
from vault_memory.search.segment import Row
from vault_memory.search.snapshot import Snapshot


def search(
    snapshot: Snapshot, query: Query, among: Set[int] | None, limit: int, now: datetime
) -> list[Match]:
    ranked = _ranked(snapshot, query.words, among)
    return list(islice((match for match in ranked if _allowed(snapshot.rows[match.key], query)), limit))


def related(snapshot: Snapshot, text: str, among: Set[int] | None, limit: int) -> list[Match]:
    return _ranked(snapshot, plain_words(text)[:40], among)[:limit]


def _allowed(row: Row, query: Query) -> bool:
    text = f" {' '.join(analysis.terms(f'{row[0]} {row[1]}'))} "
    if any(f" {' '.join(phrase)} " in text for phrase in query.excluded):
        return False
    return all(any(f" {' '.join(phrase)} " in text for phrase in group) for group in query.required)


def _ranked(snapshot: Snapshot, words: Iterable[Word], among: Set[int] | None) -> list[Match]:
    scores: dict[int, float] = defaultdict(float)
    for word in words:
        weights = snapshot.weights(word.term)
        rarity = math.log(1 + (len(snapshot.rows) - len(weights) + 0.5) / (len(weights) + 0.5))
        for key, weight in weights.items():
            if among is None or key in among:
                length = 0.7 + 0.3 * snapshot.rows[key][2] / snapshot.mean_length
                scores[key] += word.weight * rarity * weight * 2.2 / (weight + 1.2 * length)
    return sorted(map(Match._make, scores.items()), key=lambda m: (-m.score, -snapshot.rows[m.key][4], m.key))
