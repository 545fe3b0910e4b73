"""Telling a whole new text from a fragment that was meant for `old_text` alone."""

import re
from collections.abc import Iterable

from vault_memory.search.analysis import content_words, words

_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!\b\w\.\w\.)\s+|(?<=[。！？；])|\n")
_CLAUSE_END = re.compile(r",\s+|[，、]")
_GAP = "\0"
_SHORT_ENTRY = 6  # words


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
    # Any other sentence or line counts. One other clause may well be part of the same thought.
    clauses = _untouched_and_lost(_CLAUSE_END, rest, new)
    return _untouched_and_lost(_SENTENCE_END, rest, new) > 0 or clauses > 1


def _untouched_and_lost(boundary: re.Pattern[str], rest: str, new: set[str]) -> int:
    """Parallel parts share most of their words, so each is judged by those that the touched ones lack."""
    parts = boundary.split(rest)
    touched = {word for part in parts if _GAP in part for word in words(part)}
    return sum(_lost(set(content_words(part)) - touched, new) for part in parts if _GAP not in part)


def _lost(said: set[str], new: set[str]) -> bool:
    return 2 * len(said & new) < len(said)
