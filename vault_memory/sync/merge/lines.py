"""Merging two edits of a text, line by line.

Git treats edits of adjacent lines as a conflict, but in an entry they are usually separate facts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

Lines = Sequence[str]
Keep = Literal["local", "remote", "both"]


@dataclass(frozen=True, order=True)
class _Edit:
    start: int
    end: int
    lines: tuple[str, ...]
    side: int


def merge(base: Lines, local: Lines, remote: Lines, *, join: bool, keep: Keep | None = None) -> Lines | None:
    """Apply both sides' edits. Where they changed the same lines `keep` decides, or the result is None.

    With `join`, insertions by both sides at the same place are both kept.
    """
    merged: list[str] = []
    copied = 0
    for group in _overlapping(sorted([*_edits(base, local, 0), *_edits(base, remote, 1)])):
        start, end = group[0].start, max(edit.end for edit in group)
        ours, theirs = (_applied(base, start, end, [e for e in group if e.side == side]) for side in (0, 1))
        merged += base[copied:start]
        copied = end
        if base[start:end] in (ours, theirs) or ours == theirs:
            merged += theirs if ours == base[start:end] else ours
        elif keep == "both" or (join and start == end):
            merged += _interleaved(*sorted((ours, theirs)))
        elif keep:
            merged += ours if keep == "local" else theirs
        else:
            return None
    return [*merged, *base[copied:]]


def _edits(base: Lines, side: Lines, number: int) -> Iterator[_Edit]:
    for kind, start, end, first, last in SequenceMatcher(None, base, side).get_opcodes():
        if kind != "equal":
            yield _Edit(start, end, tuple(side[first:last]), number)


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    groups: list[list[_Edit]] = []
    end = 0
    for edit in edits:
        if groups and (edit.start < end or groups[-1][-1].start == edit.end):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _applied(base: Lines, start: int, end: int, edits: list[_Edit]) -> list[str]:
    lines: list[str] = []
    for edit in edits:
        lines += [*base[start : edit.start], *edit.lines]
        start = edit.end
    return [*lines, *base[start:end]]


def _interleaved(one: Lines, other: Lines) -> list[str]:
    """Return the lines of both, with the shared ones only once."""
    lines: list[str] = []
    for kind, start, end, first, last in SequenceMatcher(None, one, other).get_opcodes():
        lines += [*one[start:end], *(other[first:last] if kind != "equal" else ())]
    return lines
