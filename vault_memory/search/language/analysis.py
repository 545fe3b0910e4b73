"""Turns text into index terms. Entries, transcripts and queries all pass through here.

A text has *words*, which keep their order and so can form phrases, and *extras*, which are other
ways to find those words: the parts of `mergeGuestCart`, the whole of `price_cents`, `--force` or
`1.10.2`, emoji, and pairs of characters in scripts that are written without spaces.

Terms are lower case. The only ASCII punctuation in them is `+`, `#`, `.` and `-`.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from vault_memory.search.language.english import BASE_FORMS, STOP_WORDS
from vault_memory.search.language.stemmer import stemmer

# Raise this with any change to the terms of any text: indexes are then rebuilt.
ANALYSER_VERSION = 4

LONGEST_TERM = 80
_LONGEST_CACHED = 40

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
SOUTHEAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
UNSPACED = HAN + HIRAGANA + KATAKANA + HANGUL + SOUTHEAST_ASIAN
EMOJI = (  # a flag or a pictograph, without its skin tone
    "[\U0001f1e6-\U0001f1ff]{2}"
    "|[\u23e9-\u23fa\u231a\u231b\u25b6\u25c0\u2600-\u27bf\u2b00-\u2b55\U0001f000-\U0001f3fa\U0001f400-\U0001faff]"
)
INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs

# Patterns over wide ranges take milliseconds to compile, so those that ASCII never needs stay strings.
_UNSPACED_RUN = f"([{UNSPACED}]+)"
_WORD = re.compile(rf"(?:[^\W_]|[{INDIC}])+(?:(?<=[A-Za-z])(?:\+\+|(?<!\w\w)#)(?![A-Za-z]))?")
_PLAIN_WORD = re.compile(r"([A-Z]?[a-z]+)[.,?]?")
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]++(?:(?:[-./\\@]|_++|::?)[^\W_]++)+")
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][A-Za-z0-9-]*")
_NAME = re.compile(r"(?<![^\W_])[^\W_]++(?:(?:-|_++)[^\W_]++)+")
_VERSION = re.compile(r"(?<![\d.])\d++(?:\.\d++)+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NEGATION = re.compile(r"(?i)\b(?:(can)'t|(won)'t|([a-z]{2,6})n't)\b")
_CLITIC = re.compile(r"(?i)(?<=\w)'(?:s|d|m|ll|re|ve)\b")

# Accents, Hebrew and Arabic vowel points, the nukta, and invisible characters inside words.
_MARKS = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u093c\u200c\u200d\ufe00-\ufe0f]"
)
# Normalising takes quadratic time in the number of marks on one letter. No language needs 30.
_MARK_OR_SYMBOL = r"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f])"
_EXCESS_MARKS = re.compile(f"({_MARK_OR_SYMBOL}{{30}}){_MARK_OR_SYMBOL}++")
_LETTERS = str.maketrans(
    dict(zip("øØłŁđĐðÐı’ʼ", "oOlLdDdDi''", strict=True)) | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)


class Analysis(NamedTuple):
    words: tuple[str, ...]
    extras: tuple[str, ...]


_WORDS, _EXTRAS = itemgetter(0), itemgetter(1)


def terms(text: str) -> list[str]:
    """Return every index term of a text: its words in order, then its extras."""
    chunks = _analyse_each(text)
    return [*chain.from_iterable(map(_WORDS, chunks)), *chain.from_iterable(map(_EXTRAS, chunks))]


def words(text: str) -> list[str]:
    """Return the terms that keep their order, among which phrases are matched."""
    return list(chain.from_iterable(map(_WORDS, _analyse_each(text))))


def content_words(text: str) -> list[str]:
    """Return the words of a text without its stop words, in order."""
    return [word for word in words(text) if word not in _STOP_TERMS]


def analyse(chunk: str) -> Analysis:
    """Return the terms of a piece of text that has no white space."""
    return _analyse_cached(chunk) if len(chunk) <= _LONGEST_CACHED else _analyse(chunk)


def fold(text: str) -> str:
    """Remove accents and compatibility forms. Case stays, because it marks the parts of a name."""
    if text.isascii():
        return text
    text = _EXCESS_MARKS.sub(r"\1", text.replace("™", " "))  # "™" would become part of its word
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def stem(word: str) -> str:
    """Return the term for one folded word."""
    word = word.casefold()[:LONGEST_TERM]
    return stemmer("english")(BASE_FORMS.get(word, word))


def split_scripts(text: str) -> Iterator[tuple[str, bool]]:
    """Split folded text into runs, each with whether its script is written without spaces."""
    runs = [text] if text.isascii() else re.split(_UNSPACED_RUN, text)
    return ((run, place % 2 == 1) for place, run in enumerate(runs) if run)


def spellings(text: str) -> list[str]:
    """Return the words of folded text in a spaced script, before stemming."""
    if "'" in text:
        text = _CLITIC.sub("", _NEGATION.sub(lambda m: f"{m[1] or m[3] or 'will'} not", text))
    return _WORD.findall(text)


def parts(word: str) -> list[str]:
    """Return the parts of a name such as `parseHTTPHeader` or `utf8`. A plain word or a hash has none."""
    if len(word) > LONGEST_TERM or not word.isascii():
        return []
    found = [part for part in _PART.findall(word) if len(part) > 1 or part.isdigit()]
    is_hash = sum(map(str.isdigit, found)) > 1 and (word.islower() or word.isupper())
    return found if len(found) > 1 and not is_hash else []


def wholes(text: str) -> list[str]:
    """Return terms for the flags, versions, paths, joined names and emoji in folded text.

    Separators are dropped, so `price_cents`, `price-cents` and `priceCents` are one term.
    """
    found = [flag.lower()[:LONGEST_TERM] for flag in _FLAG.findall(text)]
    for compound in _COMPOUND.findall(text):
        versions = _VERSION.findall(compound)
        found += (prefix for version in versions for prefix in _version_prefixes(version))
        names = [compound, *re.split(r"[/\\]", compound)[-1:], *_NAME.findall(compound)]
        joined = (_WORD.findall(name) for name in dict.fromkeys(names) if name not in versions)
        found += (stem("".join(pieces)) for pieces in joined if len(pieces) > 1)
    return found if text.isascii() else found + re.findall(EMOJI, text)


def pairs(run: str) -> list[str]:
    """Return the character bigrams, which take the place of words in scripts without spaces."""
    return [first + second for first, second in pairwise(run)]


def _version_prefixes(version: str) -> list[str]:
    """Return the prefixes of a version, so that `3.11` also finds `3.11.7`."""
    numbers = version[:LONGEST_TERM].split(".")
    return [".".join(numbers[:end]) for end in range(2, len(numbers) + 1)]


def _analyse_each(text: str) -> list[Analysis]:
    # Indexing spends its time here, so ordinary text is analysed without a Python call for each word.
    chunks = text.split()
    all_cached = max(map(len, chunks), default=0) <= _LONGEST_CACHED
    return list(map(_analyse_cached if all_cached else analyse, chunks))


def _analyse(chunk: str) -> Analysis:
    if plain := _PLAIN_WORD.fullmatch(chunk):  # most chunks, and several times faster
        return Analysis((stem(plain[1]),), ())
    found: list[str] = []
    extras: list[str] = []
    for run, unspaced in split_scripts(fold(chunk)):
        if unspaced:
            found += run
            extras += pairs(run)
            continue
        unstemmed = spellings(run)
        found += map(stem, unstemmed)
        extras += (stem(part) for word in unstemmed for part in parts(word))
        if not run.isalnum():
            extras += wholes(run)
    return Analysis(tuple(found), tuple(extras))


def clear_cache() -> None:
    _analyse_cached.cache_clear()


_analyse_cached = lru_cache(maxsize=50_000)(_analyse)
_STOP_TERMS = frozenset(map(stem, STOP_WORDS))
