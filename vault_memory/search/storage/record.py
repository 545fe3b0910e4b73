"""What goes into the index and what comes out."""

from dataclasses import dataclass
from datetime import datetime
from typing import Final, NamedTuple


@dataclass(frozen=True)
class Record:
    key: int  # a fingerprint of everything below: a changed record has a new key
    text: str
    labels: str  # headings, tags and properties; a match here counts a little more
    created: datetime
    updated: datetime
    session: str | None
    names: str = ""  # its title, aliases and chosen file name, one on each line


class Match(NamedTuple):
    key: int
    score: float


# What ranking needs of every record. Plain tuples, because 10,000 of them load in a few milliseconds.
Row = tuple[int, float, float, int, int]
KEY: Final = 0
CREATED: Final = 1
UPDATED: Final = 2
SESSION: Final = 3  # a hash of its id, or 0
LANGUAGES: Final = 4  # see `word_forms.to_bits`


class DamagedIndexError(Exception):
    """The index passed its checksums and still cannot be read. Clear it and reconcile again."""
