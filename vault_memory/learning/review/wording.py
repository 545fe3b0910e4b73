"""Comparing a model's wording with its source, in any language."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from functools import cache, lru_cache
from itertools import pairwise
from textwrap import wrap

from vault_memory.base.text import sentences
from vault_memory.search.language import stop_words
from vault_memory.search.language.analysis import UNSPACED, content_words, words

_STEM_LETTERS = 5  # the stemmer knows only English, so words are compared by their first letters
_PARAGRAPH_CHARS = 600
_LANGUAGES = ("english", "spanish", "german", "indonesian", "french", "portuguese", "italian", "russian")

# Words with which a memory is put, whatever it says.
_FRAMING = """
    user prefers preference wants likes asked said says project repo repository codebase agent assistant
    use always never not no don't instead rather avoid must only before after without correction lesson
    usuario prefiere proyecto usa usar siempre nunca nutzer benutzer bevorzugt möchte projekt immer nie
    verwenden statt pengguna lebih suka proyek gunakan selalu jangan 用户偏好喜欢项目使的了是在要不而应该
"""
# A model works these out from words such as "next Friday".
_DATE = re.compile(
    r"\d{4}-\d\d(?:-\d\d)?|(?:\d\d? )?[A-Z][a-z]{2,8}(?: \d\d?,?)? 20\d\d\b|\b[A-Z][a-z]{2,5}day,?(?= \(?\d)"
)
_NAME = re.compile(
    r"`[^`]+`|\d+|(?<=[a-z,] )(?!PATH)[A-Z]\w+|\w+(?:_\w+|\.\w{2,})+|(?<!\w)--\w[\w-]*", re.ASCII
)


@lru_cache(maxsize=20_000)
def key_words(text: str) -> frozenset[str]:
    """Return the words that say what a text is about."""
    return _stems(word for word in words(_DATE.sub(" ", text)) if word not in _common_words())


def all_key_words(texts: Iterable[str]) -> frozenset[str]:
    return frozenset[str]().union(*map(key_words, texts))


def names(text: str) -> frozenset[str]:
    """Return the key words that have no synonyms: names, numbers and code."""
    return all_key_words(_NAME.findall(_DATE.sub(" ", text)))


def closest(text: str, wanted: Set[str]) -> frozenset[str]:
    """Return the key words of the paragraph's worth of a text that has most of `wanted`.

    A long text has some of any words by chance.
    """
    chunks = wrap(text, _PARAGRAPH_CHARS // 2, break_on_hyphens=False)
    spans = map(all_key_words, pairwise(["", *chunks]))
    return max(spans, key=lambda span: len(span & wanted), default=frozenset())


def has_most(source: Set[str], wanted: Set[str]) -> bool:
    return 2 * len(source & wanted) > len(wanted)


def has_a_third(source: Set[str], wanted: Set[str], at_least: int = 1) -> bool:
    return len(source & wanted) >= max(at_least, len(wanted) / 3)


def share_quoted(quote: str, text: str) -> float:
    """Return the share of a quotation's words that stand close together in a text."""
    wanted, parts = _stems(content_words(quote) or words(quote)), [_stems(words(s)) for s in sentences(text)]
    length = len(sentences(quote)) + 1 + 2 * len(re.findall(r"\.\.\.|…", quote))
    spans = (frozenset[str]().union(*parts[start : start + length]) for start in range(len(parts)))
    return max((len(wanted & span) / len(wanted) for span in spans if wanted), default=0)


def is_translation(text: str, original: str) -> bool:
    """Tell whether two texts are plainly in different languages, so that their words cannot be compared."""
    one, other = _languages(text), _languages(original)
    if not (one and other):
        return False
    return one.most_common()[0][0] not in other and other.most_common()[0][0] not in one


def _languages(text: str) -> Counter[str]:
    """Count a text's stop words by language, leaving out those that several languages have."""
    if re.search(f"[{UNSPACED}]{{2}}", text):
        return Counter(["unspaced"])
    found = ([name for name, common in _stop_words().items() if word in common] for word in set(words(text)))
    return Counter(languages[0] for languages in found if len(languages) == 1)


def _stems(found: Iterable[str]) -> frozenset[str]:
    return frozenset(word[:_STEM_LETTERS] if word.isalpha() else word for word in found)


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    lists = stop_words.by_language()
    return {language: frozenset(words(" ".join(lists[language]))) for language in _LANGUAGES}


@cache
def _common_words() -> frozenset[str]:
    return frozenset(words(_FRAMING)).union(*_stop_words().values())
