"""Recognising a user's request not to remember something.

Programmers say "don't save" and "don't store" all day. So a clause is a request only if it also names
the agent's memory, or if its object is the user's life, the user's words or a bare "that".
"""

import re
import unicodedata
from functools import cache
from typing import Literal

from vault_memory.conversations.withholding.phrases import LANGUAGES, Language
from vault_memory.conversations.withholding.tags import without_code

Reach = Literal["previous", "this", "following"]
"""The message that a request is about. Its own is withheld in any case."""

_EDGE_CHARS = 4000  # the middle of a longer message is a paste
_CLAUSE_CHARS = 200
_QUOTATION = re.compile(r'"[^"\n]{1,80}"|[“„「][^“”「」\n]{1,80}[”“」]')
_SENTENCE_END = re.compile(r"\.(?!\w)|[!?\n。]")
_CLAUSE_END = re.compile(
    r"(?<!auf),(?! (?:dass|was) )|[;:()]| - | (?:and(?! me)|but|because|so|pero|porque|aber|tapi|karena) "
)
_AFTERTHOUGHT = re.compile(
    r"(?: (?:please|pls|though|anywhere|at all|in memory|ok|either|por favor|bitte|ya|dong)|[了啊吧哦来來])+$"
)
_CONTENT = re.compile(r"\d|\w{3}|[\u3400-\u9fff]")


def request_in(text: str) -> Reach | None:
    """Return what a message asks not to be remembered, or None if it makes no such request."""
    if len(text) > 2 * _EDGE_CHARS:
        text = f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"
    text = text.casefold()
    languages = [language for language in LANGUAGES if any(map(text.__contains__, language.cues.split()))]
    message = _folded(text) if languages else ""
    clauses = _clauses(message)
    for language in languages:
        for index, (clause, sentence) in enumerate(clauses):
            if _is_request(language, clause, sentence, message):
                if index == len(clauses) - 1 and _has(language.following, clause):
                    return "following"
                points_back = _has(language.previous, clause) or _is_bare(language, message)
                return "previous" if points_back else "this"
    return None


def _is_request(words: Language, clause: str, sentence: str, message: str) -> bool:
    if not _has(f"{words.idiom}|{words.remember}|{words.store}|{words.forget}|{words.memory}", clause):
        return False
    if _has(words.idiom, clause):
        return True
    if _has(words.no_order, clause):
        return False
    if _has(words.memory, clause):
        return _has(f"{words.do_not}|{words.remove}", clause)
    if _has(words.technical, clause):
        return False
    if _has(words.do_not, clause) and _has(f"{words.remember}|{words.store}", clause):
        return _refuses_something_private(words, clause, sentence, message)
    return _has(words.forget, clause) and _forgets_something_private(words, clause, message)


def _refuses_something_private(words: Language, clause: str, sentence: str, message: str) -> bool:
    if _has(words.about_me, clause):
        return True
    if _has(words.elsewhere, named := _named(words, clause)):
        return False
    is_personal = _has(f"{words.personal}|{words.secret}", message)
    if _CONTENT.search(named):
        return _has(words.personal, clause) or (is_personal and _has(words.remember, clause))
    if is_personal or _has(words.remember, clause):
        return True
    has_alternative = _has(f"{words.technical}|[,;] ?(?:{words.elsewhere})", sentence)
    return _has(words.that, clause) and not has_alternative


def _forgets_something_private(words: Language, clause: str, message: str) -> bool:
    """Most often, "forget that" only drops a plan."""
    if _has(f"{words.previous}|{words.personal}", clause):
        return True
    if _CONTENT.search(_named(words, clause)):
        return False
    is_bare = _is_bare(words, message) and _has(f"{words.that}|{words.about_me}", clause)
    return is_bare or _has(f"{words.personal}|{words.secret}", message)


def _named(words: Language, clause: str) -> str:
    """Return what a clause says besides the request and a pronoun."""
    rest = _without(f"{words.do_not}|{words.remember}|{words.store}|{words.forget}", clause)
    return _without(f"{words.that}|{words.filler}", rest)


def _is_bare(words: Language, message: str) -> bool:
    """Tell whether a message has nothing of its own to keep private."""
    formulas = f"{words.idiom}|{words.secret}|{words.memory}|{words.remove}"
    return not any(_CONTENT.search(_named(words, _without(formulas, one))) for one, _ in _clauses(message))


def _clauses(message: str) -> list[tuple[str, str]]:
    """Return each clause with its sentence."""
    return [
        (_AFTERTHOUGHT.sub("", clause.replace(",", "").strip()[:_CLAUSE_CHARS]), sentence)
        for sentence in _SENTENCE_END.split(message)
        for clause in _CLAUSE_END.split(sentence)
        if clause.strip()
    ]


def _has(phrases: str, text: str) -> bool:
    return bool(_pattern(phrases).search(text))


def _without(phrases: str, text: str) -> str:
    return _pattern(phrases).sub(" ", text)


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    choices = re.sub(r"\n *", "|", phrases)
    return re.compile(rf"\b(?:{choices})\b" if phrases.isascii() else choices)  # Chinese has no spaces


def _folded(text: str) -> str:
    """Drop code, quotations, and what people type in many ways: accents, apostrophes and emphasis."""
    text = unicodedata.normalize("NFKD", _QUOTATION.sub("_", without_code(text)).replace("´", ""))
    text = re.sub("[\u0300-\u036f'’*¡¿]", "", text)
    return re.sub(r"[^\S\n]+", " ", re.sub("[–—]", " - ", text)).strip()
