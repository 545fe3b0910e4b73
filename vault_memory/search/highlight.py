"""Finds where a text matches a query, for marking hits and choosing passages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from vault_memory.search import analysis, spelling, vocabulary
from vault_memory.search.query import Query, Word, parse

_ACCENTS = "\u0300-\u036f\u3099\u309a"
_UNSPACED = f"(?:[{analysis.UNSPACED}\u1100-\u11ff\uff66-\uff9f][{_ACCENTS}]*)+"  # slow to compile
_WORD = re.compile(rf"(?:[^\W_]|[{_ACCENTS}{analysis.INDIC}])+(?:\+\+|#)?")


class Mark(NamedTuple):
    start: int
    end: int
    word: Word  # of the query


def marks(text: str, query: str | Query) -> list[Mark]:
    """Each place where `text` has a word of the query, in order. Marks may overlap.

    A text with none of the query's words is marked where it has something that may stand for one.
    """
    words = (parse(query) if isinstance(query, str) else query).words
    found = _marks(text, {word.term: word for word in words}) or _marks(text, dict(_stand_ins(words, text)))
    return sorted(found, key=lambda mark: (mark.start, mark.end))


def highlights(text: str, query: str | Query) -> list[tuple[int, int]]:
    """The (start, end) of each match in `text`, in order and without overlaps."""
    merged: list[tuple[int, int]] = []
    for start, end, _ in marks(text, query):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _stand_ins(words: Sequence[Word], text: str) -> Iterator[tuple[str, Word]]:
    known = [spelling.word_list(spelling.known_words(text))]
    for word in words:
        yield from ((term, word) for phrase in vocabulary.fellows(word.term, ()) for term in phrase)
        if spelling.worth_guessing(word):
            yield from ((term, word) for term in spelling.guesses(word.spelling, known))


def _marks(text: str, wanted: Mapping[str, Word]) -> list[Mark]:
    runs = [] if text.isascii() else list(re.finditer(_UNSPACED, text))
    spaced = re.sub(_UNSPACED, lambda run: " " * len(run[0]), text) if runs else text
    found = [
        Mark(*word.span(), wanted[term])
        for word in _WORD.finditer(spaced)
        for term in analysis.terms(word[0])
        if term in wanted
    ]
    return found + [mark for run in runs for mark in _unspaced_marks(run, wanted)]


def _unspaced_marks(run: re.Match[str], wanted: Mapping[str, Word]) -> Iterator[Mark]:
    folded = analysis.fold(run[0])
    for size in (1, 2):
        for place in range(len(folded) - size + 1):
            if word := wanted.get(folded[place : place + size]):
                # Where folding changed the length, places no longer line up: mark the whole run.
                start = run.start() + place
                yield (
                    Mark(start, start + size, word) if len(folded) == len(run[0]) else Mark(*run.span(), word)
                )
