"""Measuring how much of a long note its replacement keeps."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from vault_memory.memory.entries.excerpt import WIDTH, width_of
from vault_memory.search.similarity import trigrams

_END_WIDTH = 150  # of the start and the end of a note
_NOTICEABLE_WIDTH = 100
_PAGED_BYTES = 18_000  # a longer text may have been read in several pages


@dataclass(frozen=True)
class Overlap:
    """How much of a long text its replacement keeps. Shares are of runs of three words, from 0 to 1."""

    kept: float
    ends_kept: float  # of its start or its end, whichever lost more
    copied: float  # of the replacement
    is_shorter: bool
    width: float  # of the text
    is_paged: bool

    @classmethod
    def of(cls, text: str, content: str) -> "Overlap":
        old, new = Counter(trigrams(text)), Counter(trigrams(content))

        def kept(part: str) -> float:
            shares = [min(1, new[run] / old[run]) for run in trigrams(part) if run in old]
            return fmean(shares) if shares else float(part in content)

        end = int(_END_WIDTH * len(text) / width_of(text))
        return cls(
            kept=kept(text),
            ends_kept=min(kept(text[:end]), kept(text[-end:])),
            copied=(old & new).total() / max(1, new.total()),
            is_shorter=width_of(text) - width_of(content) >= _NOTICEABLE_WIDTH,
            width=width_of(text),
            is_paged=len(text.encode(errors="replace")) > _PAGED_BYTES,
        )

    @property
    def is_excerpt(self) -> bool:
        """The replacement was copied from a part of the text, and stops short of the rest."""
        # Whoever keeps far more than an excerpt of a one-page text has read it, and may trim its ends.
        saw_it_all = self.kept * self.width > 1.5 * WIDTH and not self.is_paged
        stops_short = self.kept < 0.5 or (self.ends_kept < 0.5 and not saw_it_all)
        return self.is_shorter and self.copied >= 0.4 and stops_short

    @property
    def loses_much(self) -> bool:
        return min(self.kept, self.ends_kept) < 0.5 or (self.is_shorter and self.kept < 0.85)
