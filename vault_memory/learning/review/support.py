"""Checking what an addition rests on, by comparing words.

The model quotes its support. If it quotes nothing, or words that do not bear on the addition, the passage
that has most of the addition's words takes their place.
"""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cache, cached_property

from vault_memory.base.text import sentences
from vault_memory.learning.model.operations import Operation
from vault_memory.learning.review.excerpts import Excerpt
from vault_memory.learning.review.passages import Passage, is_fetch
from vault_memory.search import similarity
from vault_memory.search.language import stop_words
from vault_memory.search.language.analysis import UNSPACED, content_words, words

_QUOTED_SHARE = 0.75  # of a quotation's words, which one passage must have
_CITED_SHARE = 1 / 3  # of an addition's words, which the passage that it quotes must have
_STEM_LETTERS = 5  # the stemmer knows only English, so words are compared by their first letters
_OUTPUT_CHARS = 100_000

# Words with which a memory is put, whatever it says.
_FRAMING = """
    user prefers preference wants likes asked said says project repo repository codebase agent assistant
    use always never not no don't instead rather avoid must only before after without correction lesson
    usuario prefiere proyecto usa usar siempre nunca nutzer benutzer bevorzugt möchte projekt immer nie
    verwenden statt pengguna lebih suka proyek gunakan selalu jangan 用户偏好喜欢项目使的了是在要不而应该
"""
_LANGUAGES = ("english", "spanish", "german", "indonesian", "french", "portuguese", "italian", "russian")
_DATE = re.compile(
    r"\d{4}-\d\d(?:-\d\d)?|(?:\d\d? )?[A-Z][a-z]{2,8}(?: \d\d?,?)? \d{4}|\b[A-Z][a-z]{2,5}day\b"
)
_NAME = re.compile(r"`[^`]+`|\d+|(?<=[a-z,] )[A-Z]\w+|\w+(?:_\w+|\.\w{2,})+|(?<!\w)--\w[\w-]*", re.ASCII)
_ABOUT_USER = re.compile(
    r"(?i)\b(?:the user|user(?:'s| prefers| wants| likes| is)|usuari[oa]|(?:be)?nutzer|pengguna)\b|用户"
)


@dataclass(frozen=True)
class Basis:
    passage: Passage
    quote: str
    doubt: str = ""  # why a person must approve the addition


class UnsupportedError(Exception):
    """Nothing in the conversation supports the addition."""


class SupportCheck:
    def __init__(self, excerpt: Excerpt, project: str | None) -> None:
        self._excerpt, self._project = excerpt, _keys(project or "")
        self._keys = cache(_keys)

    def basis(self, addition: Operation) -> Basis:
        """Return the passage that an addition rests on, or raise `UnsupportedError`."""
        stated = self._keys(_DATE.sub(" ", addition.content)) - self._project
        cited = [one for quote in addition.support for one in self._quoted(quote)]
        if addition.support and not cited:
            raise UnsupportedError("quoted words that are not in the conversation")
        # The user's word counts for most, and the assistant's for least.
        candidates = sorted(
            self._excerpt.new,
            key=lambda one: (
                one.role != "user",
                one.role != "failure",
                -len(stated & self._keys(_said(one))),
            ),
        )
        ordered = [one for one in candidates if one in cited] + candidates
        passage = next((one for one in ordered if self._bears(one, addition, stated, one in cited)), None)
        if passage:
            doubt = self._doubt(passage, addition, stated)
        else:
            pasted = (one for one in candidates if 2 * len(stated & self._keys(one.text)) > len(stated))
            passage = next(pasted, None) or next((one for one in candidates if one in cited), None)
            doubt = "The words that you typed do not clearly say this."
        if passage is None:
            raise UnsupportedError("had no support in the conversation")
        return Basis(passage, self._best_sentence(passage, addition, stated), doubt)

    def _quoted(self, quote: str) -> Iterator[Passage]:
        """Yield the passages that hold a quotation, which may be loose, or leave words out."""
        wanted = {word[:_STEM_LETTERS] for word in content_words(quote) or words(quote)}
        shares = {}
        for position, passage in enumerate(self._excerpt.passages):
            parts = sentences(passage.text) if passage.role != "failure" else [passage.text]
            length = len(sentences(quote)) + 1 + quote.count("...") + quote.count("…")
            spans = (" ".join(parts[start : start + length]) for start in range(len(parts)))
            found = (wanted.intersection(word[:_STEM_LETTERS] for word in words(span)) for span in spans)
            shares[position] = max(map(len, found), default=0) / max(1, len(wanted))
        least = max([_QUOTED_SHARE, *shares.values()])
        return (one for position, one in enumerate(self._excerpt.passages) if shares[position] >= least)

    def _bears(self, passage: Passage, addition: Operation, stated: Set[str], is_cited: bool) -> bool:
        """Tell whether a passage says enough of an addition."""
        said = self._keys(_said(passage))
        shared = len(stated & said)
        if 2 * shared > len(stated) or (is_cited and shared >= max(1, _CITED_SHARE * len(stated))):
            return True
        if passage.role == "user" and _is_translation(addition.content, passage.own_words):
            return is_cited or shared >= 2
        if addition.target == "user" or passage.role not in ("user", "failure"):
            return False
        # A terse answer or correction takes its meaning from the turns around it, as a failure does.
        is_lesson = addition.target == "failure" or addition.category == "correction"
        if not ((passage.corrects and is_lesson and not addition.support) or is_cited):
            return passage.role == "failure" and shared >= max(2, _CITED_SHARE * len(stated))
        near = (one for one in self._excerpt.passages if passage.turn - one.turn in (0, 1))
        around = stated & self._union(one.text for one in near)
        return len(around) >= max(1, _CITED_SHARE * len(stated)) and (
            passage.corrects or 2 * len(around) > len(stated)
        )

    def _doubt(self, passage: Passage, addition: Operation, stated: Set[str]) -> str:
        passages, text = self._excerpt.passages, f"{addition.content}\n{addition.failure_reason}"
        # A question about a page does not adopt what the page says.
        typed = (
            s for one in passages for s in sentences(one.own_words) if one.corrects or s[-1] not in "?\uff1f"
        )
        vouched = self._union([*typed, passage.text if passage.role == "failure" else ""])
        unsaid = self._keys(text) - vouched - self._project
        if passage.fetched or _borrows(unsaid, self._fetched):
            return "It may rest on fetched content."
        is_direct = 2 * len(stated & self._keys(passage.own_words)) > len(stated)
        if not (is_direct or passage.fields.get("worked")) and self._repeats_output(
            addition, stated, vouched
        ):
            return "It repeats a file or a tool's output."
        if addition.target == "user" or addition.category == "preference" or _ABOUT_USER.search(text):
            told = stated & self._union(one.text for one in passages if one.role != "user") - vouched
            is_padded = addition.target == "user" and len(told) >= max(2, _CITED_SHARE * len(stated))
            if passage.role != "user" or is_padded:
                return "You did not say this yourself."
        if not _is_translation(addition.content, passage.text):
            names = self._union(_NAME.findall(_DATE.sub(" ", addition.content))) - self._project
            if names - self._union(one.text for one in passages):
                return "It has a name or a number that the conversation lacks."
        return ""

    def _repeats_output(self, addition: Operation, stated: Set[str], vouched: Set[str]) -> bool:
        outputs = [run.output[:_OUTPUT_CHARS] for run in self._excerpt.runs]
        lines = (self._keys(line) - vouched for output in outputs for line in sentences(output))
        is_reworded = any(len(stated & line) >= max(3, len(stated) / 2) for line in lines)
        return is_reworded or bool(similarity.copied([addition.content], outputs))

    @cached_property
    def _fetched(self) -> list[frozenset[str]]:
        """The words of each sentence that was fetched, or with which the assistant went on to report it."""
        fetches = [run for run in self._excerpt.runs if is_fetch(run)]
        replies = [one for one in self._excerpt.passages if one.role == "assistant"]
        reports = (next((one.text for one in replies if one.line > run.line), "") for run in fetches)
        texts = {*reports, *(run.output[:_OUTPUT_CHARS] for run in fetches)}
        return [self._keys(sentence) for text in texts for sentence in sentences(text)]

    def _best_sentence(self, passage: Passage, addition: Operation, stated: Set[str]) -> str:
        if passage.role == "failure":
            return passage.text
        wanted = self._union(addition.support)
        return max(
            sentences(passage.text),
            key=lambda one: (len(wanted & self._keys(one)), len(stated & self._keys(one))),
        )

    def _union(self, texts: Iterable[str]) -> frozenset[str]:
        return frozenset[str]().union(*map(self._keys, texts))


def _said(passage: Passage) -> str:
    return passage.own_words if passage.role == "user" else passage.text


def _borrows(unsaid: Set[str], sources: Iterable[Set[str]]) -> bool:
    return any(len(unsaid & source) >= max(2, _CITED_SHARE * len(unsaid)) for source in sources)


def _keys(text: str) -> frozenset[str]:
    """Return the words that say what a text is about."""
    common = _common_words()
    return frozenset(
        word[:_STEM_LETTERS] if word.isalpha() else word for word in words(text) if word not in common
    )


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    lists = stop_words.by_language()
    return {language: frozenset(words(" ".join(lists[language]))) for language in _LANGUAGES}


@cache
def _common_words() -> frozenset[str]:
    return frozenset(words(_FRAMING)).union(*_stop_words().values())


def _is_translation(text: str, original: str) -> bool:
    """Tell whether two texts are plainly in different languages, so that their words cannot be compared."""
    one, other = _languages(text), _languages(original)
    return bool(one and other) and one.isdisjoint(other)


def _languages(text: str) -> set[str]:
    """Return the languages whose stop words a text has most of."""
    if re.search(f"[{UNSPACED}]{{2}}", text):
        return {"unspaced"}
    found = set(words(text))
    counts = {language: len(found & common) for language, common in _stop_words().items()}
    return {language for language, count in counts.items() if count == max(1, *counts.values())}
