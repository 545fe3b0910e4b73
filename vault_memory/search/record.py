"""What goes into the index and what comes out."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


@dataclass(frozen=True)
class Record:
    key: int  # a fingerprint of everything below: a changed record has a new key
    text: str
    labels: str  # title, tags and the like; a match here counts a little more
    created: datetime
    updated: datetime
    session: str | None


class Match(NamedTuple):
    key: int
    score: float
