"""Noticing that the agent repeats private text."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from vault_memory.base.text import sentence_ends
from vault_memory.search.language import stop_words
from vault_memory.search.language.analysis import HAN, fold
from vault_memory.search.language.english import STOP_WORDS

_SHORT_WORDS = 12
_WORD = rf"(?=([{HAN}]{{2}}))|([^\W_{HAN}]{{3,}})"  # in Chinese, each pair of characters
_NAME = r"(?<=[\w,] )[A-Z]\w+|\b[^\W\d]*+\d\w*"
# These give nothing away, and an agent uses them in every other sentence.
_EVERYDAY_WORDS = """don dont didn doesn remember forget keep save saving store record note notes memory
    please private add anyway branch build change changes check code commit config create data done error file
    files first fix function get know let like line look make need needs new next now one project read right
    run set test tests think time try update use user want way work works write"""


class PrivateWords:
    """The words that give private text away: those that the conversation has not also used in the open.

    Every such word of a short text counts. Of a long one, only names, numbers and pairs of words do.
    """

    def __init__(self) -> None:
        self._private: set[str] = set()
        self._public: set[str] = set()

    def hide(self, texts: Iterable[str]) -> None:
        for text in texts:
            words = _words(text)
            telling = words if len(words) <= _SHORT_WORDS else _words(" ".join(re.findall(_NAME, fold(text))))
            self._private |= {*telling, *_pairs(words)} - self._public

    def reveal(self, text: str) -> None:
        """Note a text that is not private."""
        terms = _terms(text)
        self._public |= terms
        self._private -= terms

    def are_in(self, text: str) -> bool:
        return bool(self._private) and not self._private.isdisjoint(_terms(text))

    def removed_from(self, text: str) -> str:
        """Return the text without the sentences that have a private word."""
        if not self.are_in(text):
            return text
        sentences = (text[start:end] for start, end in pairwise([0, *sentence_ends(text), len(text)]))
        return "".join(sentence for sentence in sentences if not self.are_in(sentence)).strip()


def _terms(text: str) -> set[str]:
    words = _words(text)
    return {*words, *_pairs(words)}


def _words(text: str) -> list[str]:
    found, common = map("".join, re.findall(_WORD, fold(text).casefold())), _common_words()
    return [word for word in found if word not in common]


def _pairs(words: list[str]) -> list[str]:
    return list(map(" ".join, pairwise(words)))


@cache
def _common_words() -> frozenset[str]:
    return frozenset(_EVERYDAY_WORDS.split()).union(STOP_WORDS, *stop_words.by_language().values())
