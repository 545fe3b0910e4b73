"""A part of a message, which is matched by its folded text and saved as it was typed."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from vault_memory.base.text import sentence_ends, utf8_size
from vault_memory.learning.corrections.own_words import fold, masked

_CLAUSE_END = r"[,;:](?:\s+|(?=[^ -~]))|[，；：]|\s-\s|\s?[–—]\s?"


@dataclass(frozen=True)
class Span:
    words: str  # the whole message
    mask: str  # the same with its quotations hidden, so that nothing is split or matched inside one
    start: int
    end: int

    @classmethod
    def of(cls, words: str) -> "Span":
        return cls(words, masked(words), 0, len(words))

    @property
    def typed(self) -> str:
        return self.words[self.start : self.end].strip().rstrip(",;，；–— ").removesuffix(" -")

    @cached_property
    def folded(self) -> str:
        return fold(self.mask[self.start : self.end]).rstrip(".!,;- ")

    @property
    def size(self) -> int:
        return utf8_size(self.typed)

    def part(self, start: int, end: int) -> "Span":
        return replace(self, start=start, end=end)

    def sentences(self) -> list["Span"]:
        return self._split(sentence_ends(self.mask[self.start : self.end]))

    def clauses(self) -> list["Span"]:
        return self._split([end.end() for end in re.finditer(_CLAUSE_END, self.mask[self.start : self.end])])

    def after(self, prefix: re.Pattern[str]) -> "Span":
        """Return what is left when `prefix` is taken from the start of the folded text."""
        match = prefix.match(fold(self.mask[self.start : self.end]))
        length = len(match[0].rstrip()) if match else 0
        ends = (
            end for end in range(self.start, self.end) if len(fold(self.mask[self.start : end])) >= length
        )
        return self.part(next(ends, self.end), self.end)

    def _split(self, offsets: list[int]) -> list["Span"]:
        cuts = [self.start + offset for offset in offsets if self.start + offset < self.end]
        return [self.part(*bounds) for bounds in pairwise([self.start, *cuts, self.end])]
