"""The live records of several segments, seen as one collection."""

from collections.abc import Set
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Final

from vault_memory.search.language import analysis, word_forms
from vault_memory.search.language.query import Phrase

if TYPE_CHECKING:
    from vault_memory.search.storage.whoosh_index import Segment

# What ranking needs of every record. Plain tuples, because 10,000 of them load in a few milliseconds.
Row = tuple[int, float, float, int, int]
KEY: Final = 0
CREATED: Final = 1
UPDATED: Final = 2
SESSION: Final = 3  # a hash of its id, or 0
LANGUAGES: Final = 4  # see `word_forms.to_bits`


class DamagedIndexError(Exception):
    """The index passed its checksums and still cannot be read. Clear it and reconcile again."""


class Snapshot:
    def __init__(self, segments: "list[Segment]", keys: Set[int]) -> None:
        self.segments = segments
        self.rows: dict[int, Row] = {}
        for segment in segments:
            self.rows.update(zip(segment.keys, segment.rows, strict=True))
        self._deleted = self.rows.keys() - keys
        for key in self._deleted:
            del self.rows[key]
        self.keys = self.rows.keys()
        self._wordings: dict[int, str] = {}

    @cached_property
    def sessions(self) -> dict[int, int]:
        """The conversation of each record. A record without one gets its own key."""
        return {key: row[SESSION] or key for key, row in self.rows.items()}

    @cached_property
    def session_count(self) -> int:
        return len(set(self.sessions.values()))

    @cached_property
    def languages(self) -> dict[str, list[int]]:
        """The records in each Latin-script language other than English."""
        found: dict[str, list[int]] = {}
        for bits in set(map(itemgetter(LANGUAGES), self.rows.values())) - {0}:
            keys = [key for key, row in self.rows.items() if row[LANGUAGES] == bits]
            for language in word_forms.from_bits(bits):
                found.setdefault(language, []).extend(keys)
        return found

    def spellings(self) -> list[str]:
        return [segment.spellings for segment in self.segments]

    def stored(self, key: int) -> tuple[str, str]:
        """Return a record's text and labels."""
        return next(segment for segment in self.segments if key in segment.numbers).stored(key)

    def count(self, term: str) -> int:
        """Count the records that have the term, including deleted ones, without reading its postings."""
        return sum(segment.count(term) for segment in self.segments)

    def weights(self, term: str) -> dict[int, float]:
        """Return the term's weight in each live record that has it."""
        found: dict[int, float] = {}
        for segment in self.segments:
            found.update(segment.weights(term))
        for key in self._deleted.intersection(found) if self._deleted else ():
            del found[key]
        return found

    def with_phrase(self, phrase: Phrase, among: Set[int] | None = None) -> set[int]:
        """Return the live records that have these terms in a row."""
        keys = self.keys if among is None else among
        for term in set(phrase):
            if keys:
                keys = self.weights(term).keys() & keys
        wanted = f" {' '.join(phrase)} "
        return {key for key in keys if len(phrase) == 1 or wanted in self._wording(key)}

    def _wording(self, key: int) -> str:
        """Return a record's words between spaces. A separator keeps phrases from running into the labels."""
        if key not in self._wordings:
            text, labels = self.stored(key)
            self._wordings[key] = " ".join(["", *analysis.words(text), "|", *analysis.words(labels), ""])
        return self._wordings[key]
