"""Snowball's stemmers: in C, or in Python where PyStemmer has no wheel."""

from collections.abc import Callable
from functools import cache

try:
    import Stemmer
except ImportError:
    from importlib.metadata import version

    import snowballstemmer

    VERSION = version("snowballstemmer")

    def stemmer(language: str) -> Callable[[str], str]:
        # These stemmers have state, so threads cannot share one.
        return lambda word: str(snowballstemmer.stemmer(language).stemWord(word))

else:
    VERSION = Stemmer.version()

    @cache
    def stemmer(language: str) -> Callable[[str], str]:
        stem: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
        return stem
