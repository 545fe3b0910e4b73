"""Finds where a text matches a query, for marking hits and centring snippets."""

import re
from collections.abc import Iterator, Sequence, Set

from vault_memory.search import analysis, spelling, vocabulary
from vault_memory.search.query import Query, Word, parse

_ACCENTS = "\u0300-\u036f\u3099\u309a"
_UNSPACED = f"(?:[{analysis.UNSPACED}\u1100-\u11ff\uff66-\uff9f][{_ACCENTS}]*)+"  # slow to compile
_WORD = re.compile(rf"(?:[^\W_]|[{_ACCENTS}{analysis.INDIC}])+(?:\+\+|#)?")


def highlights(text: str, query: str | Query) -> list[tuple[int, int]]:
    """The (start, end) of each match in `text`, in order and without overlaps.

    A text with none of the query's words is marked where it has something that may stand for one.
    """
    words = (parse(query) if isinstance(query, str) else query).words
    return _spans(text, {word.term for word in words}) or _spans(text, set(_stand_ins(words, text)))


def _stand_ins(words: Sequence[Word], text: str) -> Iterator[str]:
    known = [spelling.word_list(spelling.known_words(text))]
    for word in words:
        yield from (term for phrase in vocabulary.fellows(word.term, ()) for term in phrase)
        if spelling.worth_guessing(word):
            yield from spelling.guesses(word.spelling, known)


def _spans(text: str, wanted: Set[str]) -> list[tuple[int, int]]:
    spaced = re.sub(_UNSPACED, lambda run: " " * len(run[0]), text)
    spans = [word.span() for word in _WORD.finditer(spaced) if not wanted.isdisjoint(analysis.terms(word[0]))]
    spans += (span for run in re.finditer(_UNSPACED, text) for span in _unspaced_spans(run, wanted))
    return _merged(spans)


def _unspaced_spans(run: re.Match[str], wanted: Set[str]) -> Iterator[tuple[int, int]]:
    folded = analysis.fold(run[0])
    for size in (1, 2):
        for place in range(len(folded) - size + 1):
            if folded[place : place + size] in wanted:
                # Where folding changed the length, places no longer line up: mark the whole run.
                start = run.start() + place
                yield (start, start + size) if len(folded) == len(run[0]) else run.span()


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
