"""What a check reports."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

State = Literal["ok", "repaired", "warning", "problem"]
Findings = Iterator[tuple[State, str]]

_NAMED = 5


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    detail: str


def listed(names: Collection[str]) -> str:
    """Name the first few, and count the rest."""
    rest = len(names) - _NAMED
    return ", ".join(islice(names, _NAMED)) + (f" and {rest:,} more" if rest > 0 else "")
