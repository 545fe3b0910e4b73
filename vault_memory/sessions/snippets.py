"""Cuts a long message down to the passage that a search found."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from vault_memory.search import analysis
from vault_memory.search.highlight import highlights
from vault_memory.search.query import Query, Word
from vault_memory.sessions.clues import Clues

_MARKS_OF_A_TERM = 50
_WORD_CHARS = 40


def snippet(text: str, clues: Clues, size: int) -> str:
    """At most `size` characters, centred on the passage with the most telling matches."""
    return text if len(text) <= size else around(text, _centre(text, clues, size), size)


def around(text: str, centre: int, size: int) -> str:
    """At most `size` characters, with an ellipsis at each end that was cut."""
    if len(text) <= size:
        return text
    start = max(0, min(centre - size // 2, len(text) - size))
    end = start + size
    return ("…" if start else text[0]) + text[start + 1 : end - 1] + ("…" if end < len(text) else text[-1])


def _centre(text: str, clues: Clues, size: int) -> int:
    weights = {
        phrase[0]: clue.weight * clue.relative_worth for clue in clues.words for phrase in clue.relatives
    }
    weights |= {clue.term: clue.weight for clue in clues.words}
    marks = sorted(_marks(text, weights))
    best, centre = 0.0, 0
    for first, (start, _) in enumerate(marks):
        passage = [mark for mark in marks[first : first + 30] if mark[0] < start + size * 0.6]
        worth = sum(weights[term] for term in {term for _, term in passage})
        if worth > best:
            best, centre = worth, (start + passage[-1][0]) // 2
    return centre


def _marks(text: str, wanted: Mapping[str, float]) -> Iterator[tuple[int, str]]:
    """Where the text has each term. `highlights` is slower, so it is kept for long runs without spaces."""
    seen: Counter[str] = Counter()
    for chunk in re.finditer(r"\S+", text):
        words, extras = analysis.analyse(chunk[0])
        for term in wanted.keys() & (words + extras):
            seen[term] += 1
            if seen[term] <= _MARKS_OF_A_TERM:
                long = len(chunk[0]) > _WORD_CHARS
                spans = highlights(chunk[0], Query("", (Word(term, term),))) if long else []
                for start, _ in spans[:_MARKS_OF_A_TERM] or [(0, 0)]:
                    yield chunk.start() + start, term
