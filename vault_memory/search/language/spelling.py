"""Guesses what was meant by a word that matches nothing: the rest of a word, or a misspelt one."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from vault_memory.search.language import analysis
from vault_memory.search.language.query import Word

COMPLETION_WEIGHT = 0.7
CORRECTION_WEIGHT = 1.0
FRAGMENT_WEIGHT = 0.4
_MAX_GUESSES = 20


def known_words(text: str) -> set[str]:
    """The words of a text and their parts, unstemmed."""
    runs = (run for run, unspaced in analysis.split_scripts(analysis.fold(text)) if not unspaced)
    words = {word for run in runs for word in analysis.spellings(run) if len(word) <= analysis.LONGEST_TERM}
    return {spelling.casefold() for word in words for spelling in (word, *analysis.parts(word))}


def word_list(words: Iterable[str]) -> str:
    """Put words in the form that `guesses` reads: a line break before and after each."""
    return "\n".join(["", *set(words), ""])


def worth_guessing(word: Word) -> bool:
    """A number that is nearly right is wrong, and two letters could be anything."""
    return len(word.spelling) > 2 and not word.all_parts and any(map(str.isalpha, word.spelling))


def guesses(word: str, spellings: Iterable[str]) -> dict[str, float]:
    """Terms that `word` may stand for, each with how far to trust it. `spellings` are word lists."""
    found = [guess for known in spellings for guess in _guesses(word, known)]
    best: dict[str, float] = {}
    for spelling, weight in sorted(found, key=lambda guess: (-guess[1], len(guess[0]), guess[0])):
        best.setdefault(analysis.stem(spelling), weight)
    return dict(islice(best.items(), _MAX_GUESSES))


def _guesses(word: str, known: str) -> Iterator[tuple[str, float]]:
    for spelling in _containing(word, known):
        if spelling.startswith(word):
            yield spelling, COMPLETION_WEIGHT
        elif len(word) > 3:
            yield spelling, FRAGMENT_WEIGHT
    if word.isalpha() and len(word) > 3:
        # One slip leaves the first or the second letter among the first two places.
        start = re.escape(word[:2])
        letters = set(word)
        for spelling in re.findall(rf"\n([{start}].{{{len(word) - 3},{len(word) + 1}}})(?=\n)", known):
            if len(letters.symmetric_difference(spelling)) <= 3 and _is_slip(word, spelling):
                yield spelling, CORRECTION_WEIGHT


def _containing(word: str, known: str) -> Iterator[str]:
    end = 0
    while (place := known.find(word, end)) >= 0:
        end = known.index("\n", place)
        yield known[known.rindex("\n", 0, place) + 1 : end]


def _is_slip(typed: str, meant: str) -> bool:
    """Short words lie close together (horse, house), so they are allowed fewer kinds of slip."""
    if len(typed) <= 5 and len(typed) == len(meant):
        return sorted(typed) == sorted(meant) and _within(typed, meant, 1)
    if min(len(typed), len(meant)) <= 4 and set(typed) != set(meant):
        return False
    return _within(typed, meant, 2 if len(typed) >= 9 and typed[:2] == meant[:2] else 1)


def _within(a: str, b: str, edits: int) -> bool:
    """Whether so many letters added, dropped, changed or swapped with a neighbour turn one into the other."""
    if a == b:
        return True
    if edits == 0 or abs(len(a) - len(b)) > edits:
        return False
    same = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[same:], b[same:]
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(_within(x, y, edits - 1) for x, y in rests)
