"""Noticing that a text repeats or contradicts an entry. Nothing is merged: the caller is only told."""

from collections.abc import Iterable
from typing import Literal

from vault_memory.entry import Entry
from vault_memory.memories.results import Similar
from vault_memory.search.analysis import words
from vault_memory.search.english import STOP_WORDS

_NEGATIONS = frozenset(words("not no never without avoid stop"))
_FILLER = frozenset(words(" ".join(STOP_WORDS) + " always now instead longer")) | _NEGATIONS
_MOST = 3


def among(text: str, candidates: Iterable[Entry]) -> tuple[Similar, ...]:
    found = (Similar(entry, related) for entry in candidates if (related := relation(text, entry.text)))
    return tuple(found)[:_MOST]


def relation(one: str, other: str) -> Literal["near-duplicate", "contradiction"] | None:
    first, second = set(words(one)), set(words(other))
    opposed = first.isdisjoint(_NEGATIONS) != second.isdisjoint(_NEGATIONS)
    first, second = first - _FILLER, second - _FILLER
    shared = len(first & second)
    if not shared:
        return None
    only_first, only_second = first - second, second - first
    overlap = 2 * shared / (len(first) + len(second))
    contained = shared >= 2 and shared >= 0.9 * min(len(first), len(second)) and overlap >= 0.4

    # The same statement with another value in it: 2 spaces and 4 spaces, npm and pnpm.
    swapped = len(only_first) == len(only_second) == 1
    renumbered = all(any(word[0].isdigit() for word in only) for only in (only_first, only_second))
    if (overlap >= 0.5 and (swapped or renumbered)) or (opposed and (overlap >= 0.6 or contained)):
        return "contradiction"
    return "near-duplicate" if overlap >= 0.6 or contained else None


def keeps(text: str, part: str) -> bool:
    """Tell whether `text` still says most of what `part` says."""
    wanted = set(words(part)) - _FILLER
    return 2 * len(wanted.intersection(words(text))) >= len(wanted)
