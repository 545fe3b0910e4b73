"""Stop words and word forms in the languages other than English, with no setting.

Every word is indexed by its English stem. A word of another language also gets *forms*: terms that its
inflections share. A form is tagged with its language, as in `indonesian.simpan`, so that one language's
stemmer never joins the words of another. Where the language is not known, because the text is short or
the script already narrows it down, the tag is empty and each language of that script adds its stem.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Set
from functools import cache, lru_cache

from vault_memory.search.language import indonesian, stop_words
from vault_memory.search.language.analysis import LONGEST_TERM, fold
from vault_memory.search.language.stemmer import stemmer

LATIN = (
    *("basque", "catalan", "czech", "danish", "dutch", "esperanto", "estonian", "finnish", "french"),
    *("german", "hungarian", "indonesian", "irish", "italian", "lithuanian", "norwegian", "polish"),
    *("portuguese", "romanian", "serbian", "sesotho", "spanish", "swedish", "turkish"),
)
"""The languages that are written in Latin letters, as English is."""

_LATIN_WORD = "[a-z\xdf-\xf6\xf8-\u024f\u1e00-\u1eff\u0300-\u036f]+"
_OTHER_SCRIPTS = {
    "[\u0370-\u03ff\u1f00-\u1fff]+": ("greek",),
    "[\u0400-\u04ff]+": ("russian", "serbian"),
    "[\u0561-\u0587]+": ("armenian",),
    "[\u05b0-\u05bd\u05bf\u05c1\u05c2\u05d0-\u05f2]+": ("yiddish",),
    "[\u0620-\u065f\u066e-\u06d3\u200c]+": ("arabic", "persian"),
    "[\u0900-\u0963]+": ("hindi", "nepali"),
    "[\u0b80-\u0bd7]+": ("tamil",),
}

_MIN_EVIDENCE = 3  # distinct stop words that show a text to be in a language
_MIN_QUERY_EVIDENCE = 2
_MIN_SHARE = 1 / 6  # of the main language's evidence, for a second language
_MIN_LOOSE_LETTERS = 3
_MAX_UNKNOWN_WORDS = 50  # a longer text with no stop words is code, a log or a list


@lru_cache(maxsize=1)  # each word of a query asks
def detect(text: str) -> tuple[str, ...] | None:
    """Return the Latin-script languages of a text other than English, or None if it is too short to tell."""
    found = _stop_words_in(text)
    english, only_english = len(found & _stop_words()["english"]), len(found & _only_english())
    is_long = text.count(" ") + text.count("\n") > _MAX_UNKNOWN_WORDS
    if len(found) - english < (_MIN_EVIDENCE if is_long else min(only_english, _MIN_EVIDENCE)):
        return ()  # most texts, and no need to look further
    evidence = _evidence(found)
    needed = max(_MIN_EVIDENCE, _MIN_SHARE * max(english, *map(len, evidence.values())))
    languages = []
    while len(best := evidence[language := max(evidence, key=lambda one: len(evidence[one]))]) >= needed:
        languages.append(language)
        evidence = {other: its_words - best for other, its_words in evidence.items()}
    if languages or is_long or only_english > len(best):
        return tuple(languages)
    return None


def guess_languages(text: str) -> tuple[str, ...]:
    """Return the likeliest Latin-script languages of even a very short text. Empty means English."""
    found = _stop_words_in(text)
    return _leading(found, at_least=1 + len(found & _only_english()))


def forms(text: str, languages: tuple[str, ...] | None) -> list[str]:
    """Return the forms of each word. `languages` is what `detect` found in the text, or in one around it."""
    if languages == () and text.isascii():
        return []
    return [form for chunk in text.split() for form in _forms(chunk[:LONGEST_TERM], languages)]


def loose_forms(word: str, query: str, *, is_found: bool) -> set[str]:
    """Return the forms that find a query word in texts of unknown language. Other words may share them.

    Some stemmer cuts almost any word to three letters, so those forms are used only as a last resort.
    """
    if detect(query) == ():
        return set()
    loose = set(_forms(word, None)) - set(_forms(word, ()))
    shortest = min(len(word), _MIN_LOOSE_LETTERS + is_found)
    return {form for form in loose if len(form.removeprefix(".")) >= shortest}


def stop_words_of(spellings: Set[str]) -> Set[str]:
    """Pick the stop words of other languages from the folded, lower-case words of one query.

    One Latin word proves no language: "jest" is Polish for "is", and "bin" German for "am".
    """
    found = _all_stop_words().intersection(spellings) - _stop_words()["english"]
    languages = _leading(
        found, at_least=max(_MIN_QUERY_EVIDENCE, len(_only_english().intersection(spellings)))
    )
    return {word for word in found if not word.isascii() or any(is_stop_word(word, one) for one in languages)}


def is_stop_word(spelling: str, language: str | None = None) -> bool:
    """Return whether a folded, lower-case word is a stop word of this language, or of any."""
    return spelling in (_stop_words()[language] if language else _all_stop_words())


def typed_words(text: str) -> dict[str, str]:
    """Map each word's folded spelling to the word with its accents, which stemmers need."""
    return {} if text.isascii() else {_folded(word): word for word, _ in _words(text)}


def to_bits(languages: Iterable[str]) -> int:
    """Pack the result of `detect` into a number, for the index."""
    return sum(1 << LATIN.index(language) for language in languages)


def from_bits(bits: int) -> list[str]:
    return [language for place, language in enumerate(LATIN) if bits >> place & 1]


def clear_cache() -> None:
    for function in (detect, _forms, _folded):
        function.cache_clear()


def _stop_words_in(text: str) -> frozenset[str]:
    """Return the stop words that stand alone, so that `example.com` and `os.path` are not Portuguese."""
    words = text.casefold().replace(", ", " ").replace("?", " ").split()
    return _all_stop_words().intersection(words if text.isascii() else map(_folded, words))


def _leading(found: Set[str], at_least: int) -> tuple[str, ...]:
    """Return the languages that have most of these stop words, if they have `at_least` so many."""
    counts = {language: len(words) for language, words in _evidence(found).items()}
    needed = max(at_least, *counts.values())
    return tuple(language for language, count in counts.items() if count == needed)


def _evidence(found: Set[str]) -> dict[str, set[str]]:
    """Group stop words by language. English words and single letters are evidence for none."""
    distinctive = {word for word in found - _stop_words()["english"] if len(word) > 1 and word.isascii()}
    return {language: distinctive.intersection(_stop_words()[language]) for language in LATIN}


@lru_cache(maxsize=50_000)
def _forms(chunk: str, languages: tuple[str, ...] | None) -> tuple[str, ...]:
    found: list[str] = []
    for word, of_script in _words(chunk):
        if of_script:
            found += (f".{stem}" for stem in _stems(word, of_script))
        elif languages is None:
            found += (f".{stem}" for stem in _stems(word, LATIN) if len(stem) >= _MIN_LOOSE_LETTERS)
        else:
            found += (f"{language}.{stem}" for language in languages for stem in _stems(word, (language,)))
    return tuple(found)


def _words(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each word in lower case, with the languages of its script unless that is Latin."""
    text = unicodedata.normalize("NFC", text.lower())
    yield from ((word, ()) for word in re.findall("[a-z]+" if text.isascii() else _LATIN_WORD, text))
    for pattern, languages in () if text.isascii() else _OTHER_SCRIPTS.items():
        yield from ((word, languages) for word in re.findall(pattern, text))


def _stems(word: str, languages: tuple[str, ...]) -> set[str]:
    """Return the stems and the word itself: Turkish `sunucularda` gives `sunucu`, but that gives `sunuç`."""
    stems = {word, *(stemmer(language)(word) for language in languages)}
    if "indonesian" in languages:
        roots = indonesian.possible_roots(word)
        stems.update(roots, map(stemmer("indonesian"), roots))
    return {stem if stem.isascii() else _folded(stem) for stem in stems if len(stem) > 1}


@lru_cache(maxsize=50_000)
def _folded(word: str) -> str:
    return fold(word).casefold()


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    lists = stop_words.by_language().items()
    return {language: frozenset(fold(" ".join(words)).casefold().split()) for language, words in lists}


@cache
def _all_stop_words() -> frozenset[str]:
    return frozenset().union(*_stop_words().values())


@cache
def _only_english() -> frozenset[str]:
    return _stop_words()["english"].difference(*(_stop_words()[language] for language in LATIN))
