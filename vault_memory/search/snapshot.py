"""The live records of several segments, seen as one collection."""

from collections.abc import Set
from functools import cached_property

from vault_memory.search.segment import LENGTH, Row, Segment


class Snapshot:
    def __init__(self, segments: list[Segment], keys: Set[int]) -> None:
        self.segments = segments
        self.rows: dict[int, Row] = {}
        for segment in segments:
            self.rows.update(segment.rows)
        self._dead = self.rows.keys() - keys
        for key in self._dead:
            del self.rows[key]
        self.keys = self.rows.keys()

    @cached_property
    def mean_length(self) -> float:
        return max(1.0, sum(row[LENGTH] for row in self.rows.values()) / max(1, len(self.rows)))

    def weights(self, term: str) -> dict[int, float]:
        """The term's weight in each live record that holds it."""
        found: dict[int, float] = {}
        for segment in self.segments:
            found.update(segment.weights(term))
        for key in self._dead.intersection(found) if self._dead else ():
            del found[key]
        return found
