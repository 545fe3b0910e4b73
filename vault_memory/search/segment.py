"""A batch of indexed records that never changes, and is stored as one checksummed file."""

import marshal
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Final, Self

import Stemmer

from vault_memory.search import analysis, spelling
from vault_memory.search.record import Record

if TYPE_CHECKING:
    from vault_memory.search.postings import Reader

LABEL_WEIGHT = 1.5

# The checksum starts from this, so a file from another version fails it like a damaged one.
_FORMAT = zlib.crc32(f"3 {analysis.ANALYSER_VERSION} {Stemmer.version()} {marshal.version}".encode())


class DamagedIndexError(Exception):
    """A segment passed its checksum and still cannot be read. Clear the index and reconcile again."""


# A record as a segment keeps it. Plain tuples, because 10,000 of them load in a few milliseconds.
Row = tuple[str, str, int, float, float, str | None]
TEXT: Final = 0
LABELS: Final = 1
LENGTH: Final = 2
CREATED: Final = 3
UPDATED: Final = 4
SESSION: Final = 5


def row(record: Record) -> Row:
    length = len(analysis.words(record.text))
    return (
        record.text,
        record.labels,
        length,
        record.created.timestamp(),
        record.updated.timestamp(),
        record.session,
    )


@dataclass(frozen=True, eq=False)
class Segment:
    rows: dict[int, Row]  # by key, in the order of Whoosh's document numbers
    spellings: str  # from `known_words`
    files: dict[str, bytes]  # Whoosh's

    @classmethod
    def build(cls, rows: dict[int, Row]) -> Self:
        from vault_memory.search import postings

        weights: dict[str, dict[int, float]] = defaultdict(dict)
        for number, (text, labels, *_) in enumerate(rows.values()):
            for term, count in Counter(analysis.terms(text)).items():
                weights[term][number] = count
            for term in set(analysis.terms(labels)):
                weights[term][number] = weights[term].get(number, 0) + LABEL_WEIGHT
        spellings = spelling.known_words(f"{text} {labels}" for text, labels, *_ in rows.values())
        return cls(rows, spellings, postings.write(weights))

    @classmethod
    def decode(cls, data: bytes) -> Self | None:
        """The segment in these bytes, or None if they are damaged or outdated."""
        body = memoryview(data)[4:]
        return cls(*marshal.loads(body)) if body and data[:4] == _checksum(body) else None

    def encode(self) -> bytes:
        body = marshal.dumps((self.rows, self.spellings, self.files))
        return _checksum(body) + body

    def count(self, term: str) -> int:
        with _reading():
            return self._reader.count(term)

    def weights(self, term: str) -> Iterator[tuple[int, float]]:
        """The key of each record that holds the term, with the term's weight there."""
        with _reading():
            numbers, weights = self._reader.postings(term)
        return zip(map(self._keys.__getitem__, numbers), weights, strict=True)

    @cached_property
    def _keys(self) -> list[int]:
        return list(self.rows)

    @cached_property
    def _reader(self) -> "Reader":
        from vault_memory.search import postings

        return postings.Reader(self.files)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (
        Exception
    ) as error:  # Whoosh has no error type for this, and a fork of it may have written the file
        raise DamagedIndexError(f"The search index cannot be read: {error!r}") from error


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, _FORMAT).to_bytes(4)
