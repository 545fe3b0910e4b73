"""Telling a whole new text from one that was meant for only the quoted part of the entry."""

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
_JOINT = rf"\s(?:{'|'.join(_CONJUNCTIONS.split())}|[-+–—&/])\s"
_CLAUSE_END = re.compile(rf",\s+|[，、]|{_JOINT}")
_WORD = re.compile(rf"[\w{INDIC}]+")
_ITEM_BEFORE_GAP = re.compile(rf"\b(\w+){_JOINT}{_GAP}")
_NAME_OR_FIGURE = re.compile(rf"(?<=[\w,{_GAP}] )[A-ZÀ-ÞА-Я]\w+|\b\d\w*")
# A version, or the alternative that is ruled out, belongs to the quoted text and is no fact of its own.
_APPENDAGE = re.compile(rf"(?<={_GAP}) v?\d+(?:\.\d+)+|, (?:not|bukan|nicht|pas|no|не) [\w.+#-]*\w")
# Any entry is about the user or the project, and holds now and always.
_NO_FACT = frozenset(words("user pengguna project proyek now currently always instead"))


def drops_the_rest(text: str, quoted: Sequence[str], content: str) -> bool:
    """Tell whether putting `content` in place of `text` would lose what the `quoted` lines don't touch."""
    change = _Change(text, quoted, content)
    if change.is_bare_value() or change.loses_a_part(_statements) or change.says_less():
        return True
    if all(line in content for line in quoted):
        # The quote only finds the entry, so the new text may differ in any one of its clauses.
        fewer_clauses = len(_CLAUSE_END.split(content)) < len(_CLAUSE_END.split(text))
        return change.loses_a_part(_CLAUSE_END.split) > (0 if fewer_clauses else 1)
    return bool(change.loses_a_part(_CLAUSE_END.split)) or change.loses_a_detail()


class _Change:
    """An entry's text and its replacement, compared by their words in the entry's language."""

    def __init__(self, text: str, quoted: Sequence[str], content: str) -> None:
        rest = text
        for line in quoted:
            rest = rest.replace(line, _GAP)
        spoken = word_forms.likeliest(f"{text}\n{content}")
        self._text, self._rest = text, _APPENDAGE.sub("", rest)
        self._content = _inflected_like(text, content, spoken)
        self._new = set(words(self._content))
        self._small_words = _NO_FACT.union(_stop_terms(f"{text}\n{content}", spoken))

    def is_bare_value(self) -> bool:
        """The new text is such as "8200" or "port 8200", for an entry that says much more."""
        size, entry_size = len(words(self._content)), len(words(self._text))
        room = entry_size - len(words(self._rest)) + (entry_size > _SHORT_ENTRY)
        return size <= room and 2 * size < entry_size and self._is_lost(self._telling(self._rest))

    def loses_a_part(self, split: Callable[[str], list[str]]) -> int:
        """Count the unquoted sentences or clauses that are lost.

        Parallel parts share most of their words, so each is judged by those that the quoted ones lack.
        """
        parts = split(self._rest)
        touched = {word for part in parts if _GAP in part for word in words(part)}
        return sum(self._is_lost(self._telling(part) - touched) for part in parts if _GAP not in part)

    def says_less(self) -> bool:
        """A word or two may be reworded. Words that nothing takes the place of are lost."""
        unquoted = self._telling(self._rest)
        lost = len(unquoted - self._new)
        shortfall = len(self._telling(self._text)) - len(self._telling(self._content))
        ending = self._telling(self._rest.rpartition(_GAP)[2])
        opening = [word for word in words(self._rest.partition(_GAP)[0]) if word in unquoted]
        starts_late = len(opening) > 1 and opening[0] not in self._new and opening[1] in self._new
        stops_early = bool(ending) and ending.isdisjoint(self._new)
        return (
            (lost > 2 and self._is_lost(unquoted))
            or (lost > 1 and shortfall > 1)
            or (shortfall > 0 and (starts_late or stops_early))
        )

    def loses_a_detail(self) -> bool:
        """A name, a figure or an item that is listed beside the quoted one cannot have been reworded."""
        unquoted, old, new = (
            self._telling(" ".join(_NAME_OR_FIGURE.findall(text)))
            for text in (self._rest, self._text, self._content)
        )
        items = self._telling(" ".join(_ITEM_BEFORE_GAP.findall(self._rest)))
        # A text with as many names and figures as before has changed them, and dropped none.
        return bool(items - self._new) or (bool(unquoted - self._new) and len(new) < len(old))

    def _telling(self, text: str) -> set[str]:
        """Content words, without the single letters of "e.g." and the like."""
        return {word for word in content_words(text) if not re.fullmatch("[a-z]", word)} - self._small_words

    def _is_lost(self, said: set[str]) -> bool:
        return 2 * len(said & self._new) < len(said)


def _statements(text: str) -> list[str]:
    return [part for sentence in sentences(text) for part in re.split(r";\s+|；", sentence)]


def _stop_terms(text: str, spoken: tuple[str, ...]) -> Iterator[str]:
    for spelling in set(_WORD.findall(fold(text).casefold())):
        if any(word_forms.is_stop_word(spelling, one) for one in (spoken if spelling.isascii() else [None])):
            yield from words(spelling)


def _inflected_like(text: str, content: str, spoken: tuple[str, ...]) -> str:
    """Spell each word of `content` as `text` does, where that has it only in another inflection."""
    known = dict.fromkeys(_WORD.findall(text))
    by_form = {form: word for word in known for form in word_forms.forms(word, spoken)}

    def respelt(word: re.Match[str]) -> str:
        forms = () if word[0] in known else sorted(word_forms.forms(word[0], spoken))
        return next((by_form[form] for form in forms if form in by_form), word[0])

    return _WORD.sub(respelt, content)
