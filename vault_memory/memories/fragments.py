"""Telling a whole new text from one that was meant for only a part of the entry."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from vault_memory.memories.excerpt import WIDTH, width_of
from vault_memory.search.analysis import content_words, words

_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!\b\w\.\w\.)\s+|(?<=[。！？；])|\n")
# What follows ", not" only rules out the alternative, so it is no fact of its own.
_CLAUSE_END = re.compile(r",\s+(?!not\b)|[，、]|\s(?:and|but|plus|&|[-+–—])\s")
_GAP = "\0"
_SHORT_ENTRY = 6  # words

_END_WIDTH = 150  # of the start and the end of a note
_NOTICEABLE_WIDTH = 100
_PAGED_WIDTH = 20_000  # a text this wide may have been read in several pages


def drops_the_rest(text: str, quoted: Iterable[str], content: str) -> bool:
    """Tell whether putting `content` in place of `text` would lose what the `quoted` lines don't touch."""
    rest = text
    for line in quoted:
        rest = rest.replace(line, _GAP)
    new = set(words(content))

    # "8200" or "port 8200" for "8100", in an entry that says much more.
    size, entry_size = len(words(content)), len(words(text))
    room = entry_size - len(words(rest)) + (entry_size > _SHORT_ENTRY)
    if size <= room and 2 * size < entry_size and _lost(set(content_words(rest)), new):
        return True
    if any(_loses_a_part(boundary, rest, new) for boundary in (_SENTENCE_END, _CLAUSE_END)):
        return True
    return _says_less(text, rest, content)


def _loses_a_part(boundary: re.Pattern[str], rest: str, new: set[str]) -> bool:
    """Parallel parts share most of their words, so each is judged by those that the touched ones lack."""
    parts = boundary.split(rest)
    touched = {word for part in parts if _GAP in part for word in words(part)}
    return any(_lost(set(content_words(part)) - touched, new) for part in parts if _GAP not in part)


def _says_less(text: str, rest: str, content: str) -> bool:
    """Within one clause, a word or two may be reworded. Words that nothing takes the place of are lost."""
    old, new, unquoted = map(_telling, (text, content, rest))
    lost, shortfall = len(unquoted - new), len(old) - len(new)
    ending = _telling(rest.rpartition(_GAP)[2])
    return (
        (lost > 2 and _lost(unquoted, new))
        or (lost > 1 and shortfall > 1)
        or (shortfall > 0 and bool(ending) and ending.isdisjoint(new))
    )


def _telling(text: str) -> set[str]:
    """Content words, without the single letters of "e.g." and the like."""
    return {word for word in content_words(text) if not re.fullmatch("[a-z]", word)}


def _lost(said: set[str], new: set[str]) -> bool:
    return 2 * len(said & new) < len(said)


@dataclass(frozen=True)
class Overlap:
    """How much of a long text its replacement keeps. Shares are of runs of three words, from 0 to 1."""

    kept: float
    ends_kept: float  # of its start or its end, whichever lost more
    copied: float  # of the replacement
    is_shorter: bool
    width: float  # of the text

    @classmethod
    def of(cls, text: str, content: str) -> "Overlap":
        old, new = Counter(_triples(text)), Counter(_triples(content))

        def kept(part: str) -> float:
            shares = [min(1, new[run] / old[run]) for run in _triples(part) if run in old]
            return fmean(shares) if shares else float(part in content)

        end = int(_END_WIDTH * len(text) / width_of(text))
        return cls(
            kept=kept(text),
            ends_kept=min(kept(text[:end]), kept(text[-end:])),
            copied=(old & new).total() / max(1, new.total()),
            is_shorter=width_of(text) - width_of(content) >= _NOTICEABLE_WIDTH,
            width=width_of(text),
        )

    @property
    def is_excerpt(self) -> bool:
        """The replacement was copied from a part of the text, and stops short of the rest."""
        # Whoever keeps far more than an excerpt of a one-page text has read it, and may trim its ends.
        saw_it_all = self.kept * self.width > 1.5 * WIDTH and self.width < _PAGED_WIDTH
        stops_short = self.kept < 0.5 or (self.ends_kept < 0.5 and not saw_it_all)
        return self.is_shorter and self.copied >= 0.4 and stops_short

    @property
    def loses_much(self) -> bool:
        return min(self.kept, self.ends_kept) < 0.5 or (self.is_shorter and self.kept < 0.85)


def _triples(text: str) -> Sequence[tuple[str, str, str]]:
    found = words(text)
    return list(zip(found, found[1:], found[2:], strict=False))
