"""Detecting a replacement that was meant for only the quoted part of an entry, and not for all of it."""

import re
from collections.abc import Callable, Iterator, Sequence

from vault_memory.base.text import sentences
from vault_memory.search.language import word_forms
from vault_memory.search.language.analysis import INDIC, content_words, fold, words

_GAP = "\0"  # stands for the quoted text
_SHORT_ENTRY = 6  # words

_CONJUNCTIONS = """
    and but plus because while unless dan serta tetapi tapi namun sedangkan karena und aber weil et mais y
    pero e ma mas maar och og men ja mutta és ve ama și oraz ale ir eta agus kaj и но και և و और மற்றும்
"""
_CONJUNCTION = rf"\s(?:{'|'.join(_CONJUNCTIONS.split())}|[-+–—&/])\s"
_CLAUSE_END = re.compile(rf",\s+|[，、]|{_CONJUNCTION}")
_WORD = re.compile(rf"[\w{INDIC}]+")
_ITEM_BEFORE_GAP = re.compile(rf"\b(\w+){_CONJUNCTION}{_GAP}")
_NAME_OR_FIGURE = re.compile(rf"(?<=[\w,{_GAP}] )[A-ZÀ-ÞА-Я]\w+|\b\d\w*")
# A version number, or an alternative that is ruled out, belongs to the quote and is not a separate fact.
_PART_OF_QUOTE = re.compile(rf"(?<={_GAP}) v?\d+(?:\.\d+)+|, (?:not|bukan|nicht|pas|no|не) [\w.+#-]*\w")
# These add no information: any entry is about the user or the project, and is true now and always.
_EMPTY_WORDS = frozenset(words("user pengguna project proyek now currently always instead"))


def drops_the_rest(text: str, quoted: Sequence[str], content: str) -> bool:
    """Return whether replacing `text` with `content` would lose text outside the `quoted` lines."""
    comparison = _Comparison(text, quoted, content)
    if comparison.is_bare_value() or comparison.lost_parts(_statements) or comparison.says_less():
        return True
    if all(line in content for line in quoted):
        # The quote only identifies the entry, so the new text may differ in any one of its clauses.
        fewer_clauses = len(_CLAUSE_END.split(content)) < len(_CLAUSE_END.split(text))
        return comparison.lost_parts(_CLAUSE_END.split) > (0 if fewer_clauses else 1)
    return bool(comparison.lost_parts(_CLAUSE_END.split)) or comparison.loses_a_detail()


class _Comparison:
    """An entry's text and its replacement, compared by their words in the entry's language."""

    def __init__(self, text: str, quoted: Sequence[str], content: str) -> None:
        rest = text
        for line in quoted:
            rest = rest.replace(line, _GAP)
        languages = word_forms.guess_languages(f"{text}\n{content}")
        self._text, self._rest = text, _PART_OF_QUOTE.sub("", rest)
        self._content = _inflected_like(text, content, languages)
        self._new = set(words(self._content))
        self._ignored_words = _EMPTY_WORDS.union(_stop_terms(f"{text}\n{content}", languages))

    def is_bare_value(self) -> bool:
        """Return whether the new text is only a value, such as "port 8200", for an entry that says more."""
        size, entry_size = len(words(self._content)), len(words(self._text))
        room = entry_size - len(words(self._rest)) + (entry_size > _SHORT_ENTRY)
        return size <= room and 2 * size < entry_size and self._is_lost(self._key_words(self._rest))

    def lost_parts(self, split: Callable[[str], list[str]]) -> int:
        """Count the unquoted sentences or clauses that are lost.

        Parallel parts share most of their words, so each is judged by those that the quoted ones lack.
        """
        parts = split(self._rest)
        touched = {word for part in parts if _GAP in part for word in words(part)}
        return sum(self._is_lost(self._key_words(part) - touched) for part in parts if _GAP not in part)

    def says_less(self) -> bool:
        """Return whether words are dropped with nothing in their place. A word or two may be reworded."""
        unquoted = self._key_words(self._rest)
        lost = len(unquoted - self._new)
        shortfall = len(self._key_words(self._text)) - len(self._key_words(self._content))
        ending = self._key_words(self._rest.rpartition(_GAP)[2])
        opening = [word for word in words(self._rest.partition(_GAP)[0]) if word in unquoted]
        starts_late = len(opening) > 1 and opening[0] not in self._new and opening[1] in self._new
        stops_early = bool(ending) and ending.isdisjoint(self._new)
        return (
            (lost > 2 and self._is_lost(unquoted))
            or (lost > 1 and shortfall > 1)
            or (shortfall > 0 and (starts_late or stops_early))
        )

    def loses_a_detail(self) -> bool:
        """Return whether a name, a number or an item listed beside the quote is gone."""
        unquoted, old, new = (
            self._key_words(" ".join(_NAME_OR_FIGURE.findall(text)))
            for text in (self._rest, self._text, self._content)
        )
        items = self._key_words(" ".join(_ITEM_BEFORE_GAP.findall(self._rest)))
        # A text with as many names and figures as before has changed them, and dropped none.
        return bool(items - self._new) or (bool(unquoted - self._new) and len(new) < len(old))

    def _key_words(self, text: str) -> set[str]:
        """Return the content words, without the single letters of "e.g." and the like."""
        return {word for word in content_words(text) if not re.fullmatch("[a-z]", word)} - self._ignored_words

    def _is_lost(self, key_words: set[str]) -> bool:
        return 2 * len(key_words & self._new) < len(key_words)


def _statements(text: str) -> list[str]:
    return [part for sentence in sentences(text) for part in re.split(r";\s+|；", sentence)]


def _stop_terms(text: str, languages: tuple[str, ...]) -> Iterator[str]:
    for spelling in set(_WORD.findall(fold(text).casefold())):
        if any(
            word_forms.is_stop_word(spelling, one) for one in (languages if spelling.isascii() else [None])
        ):
            yield from words(spelling)


def _inflected_like(text: str, content: str, languages: tuple[str, ...]) -> str:
    """Return `content` with each word in the inflection that `text` uses for it."""
    known = dict.fromkeys(_WORD.findall(text))
    by_form = {form: word for word in known for form in word_forms.forms(word, languages)}

    def inflected(word: re.Match[str]) -> str:
        forms = () if word[0] in known else sorted(word_forms.forms(word[0], languages))
        return next((by_form[form] for form in forms if form in by_form), word[0])

    return _WORD.sub(inflected, content)
