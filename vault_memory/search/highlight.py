"""Finds where a text matches a query, for marking hits and choosing passages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from vault_memory.search import analysis, languages, spelling, vocabulary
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
    parsed = parse(query) if isinstance(query, str) else query
    spoken = languages.detect(text)
    terms = dict(_forms(parsed, spoken)) | {word.term: word for word in parsed.words}
    found = _marks(text, terms, spoken) + list(_symbol_marks(text, parsed))
    found = found or _marks(text, dict(_stand_ins(parsed.words, text)), ())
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


def _forms(query: Query, spoken: tuple[str, ...] | None) -> Iterator[tuple[str, Word]]:
    """The terms that other inflections of the query's words have, in a text in these languages."""
    for word in query.words:
        yield from ((form, word) for form in languages.sure_forms(word.typed, spoken or ()))
        if spoken is None:
            yield from ((form, word) for form in languages.loose_forms(word.typed, query.text, is_found=True))


def _symbol_marks(text: str, query: Query) -> Iterator[Mark]:
    emoji = (word for word in query.words if not word.term.isascii() and re.match(analysis.EMOJI, word.term))
    for word in (*emoji, *(Word(symbol, symbol) for symbol in query.symbols)):
        yield from (Mark(*found.span(), word) for found in re.finditer(re.escape(word.term), text))


def _marks(text: str, wanted: Mapping[str, Word], spoken: tuple[str, ...] | None) -> list[Mark]:
    @cache
    def matched(spelt: str) -> set[Word]:
        terms = analysis.terms(spelt) + languages.forms(spelt, spoken)
        return {wanted[term] for term in terms if term in wanted}

    runs = [] if text.isascii() else list(re.finditer(_UNSPACED, text))
    spaced = re.sub(_UNSPACED, lambda run: " " * len(run[0]), text) if runs else text
    found = [Mark(*spelt.span(), word) for spelt in _WORD.finditer(spaced) for word in matched(spelt[0])]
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
