"""Noticing that a text repeats or contradicts an entry. Nothing is merged: the caller is only told."""

from collections.abc import Sequence
from typing import Literal

from vault_memory.memory.entries.results import Similar
from vault_memory.search.language.analysis import words
from vault_memory.search.language.english import STOP_WORDS
from vault_memory.store.format.entry import Entry

_NEGATIONS = frozenset(words("not no never without avoid stop"))
_FILLER = frozenset(words(" ".join(STOP_WORDS) + " always now instead longer")) | _NEGATIONS
_MOST = 3


def among(entry: Entry, sharing_words: Sequence[Entry], reworded: Sequence[Entry]) -> tuple[Similar, ...]:
    """Those that share words with the entry are judged by them. The `reworded` are known to be near it."""
    found = {other: related for other in sharing_words if (related := relation(entry.text, other.text))}
    for other in reworded:
        found.setdefault(other, "contradiction" if _disagree(entry.text, other.text) else "near-duplicate")
    return tuple(Similar(other, related) for other, related in found.items() if other.path != entry.path)[
        :_MOST
    ]


def relation(one: str, other: str) -> Literal["near-duplicate", "contradiction"] | None:
    first, second = set(words(one)), set(words(other))
    opposed = _opposed(first, second)
    first, second = first - _FILLER, second - _FILLER
    shared = len(first & second)
    if not shared:
        return None
    overlap = 2 * shared / (len(first) + len(second))
    contained = shared >= 2 and shared >= 0.9 * min(len(first), len(second)) and overlap >= 0.4

    # The same statement with another value in it: 2 spaces and 4 spaces, Berlin and New York.
    swapped = sorted((len(first - second), len(second - first)))
    revalued = swapped in ([1, 1], [1, 2]) or _renumbered(first, second)
    if (overlap >= 0.5 and revalued) or (opposed and (overlap >= 0.6 or contained)):
        return "contradiction"
    return "near-duplicate" if overlap >= 0.6 or contained else None


def _disagree(one: str, other: str) -> bool:
    """A model puts a statement next to its denial, and next to itself with other figures."""
    first, second = set(words(one)), set(words(other))
    return _opposed(first, second) or _renumbered(first, second)


def _opposed(first: set[str], second: set[str]) -> bool:
    return first.isdisjoint(_NEGATIONS) != second.isdisjoint(_NEGATIONS)


def _renumbered(first: set[str], second: set[str]) -> bool:
    return all(any(word[0].isdigit() for word in only) for only in (first - second, second - first))


def keeps(text: str, part: str) -> bool:
    """Tell whether `text` still says most of what `part` says."""
    wanted = set(words(part)) - _FILLER
    return 2 * len(wanted.intersection(words(text))) >= len(wanted)
