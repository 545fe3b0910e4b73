"""Recognising a user's request not to remember something.

Programmers say "don't save" and "don't store" all day. So a clause is a request only if it also names
the agent's memory, or if its object is the user's life, the user's words or a bare "that".
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Literal

from vault_memory.conversations.withholding.phrases import LANGUAGES, Language
from vault_memory.conversations.withholding.tags import without_code

Reach = Literal["previous", "this", "following", "conversation"]
"""What a request is about. Its own message is withheld in any case."""

_FILTERS = [(words, set(words.signals.encode().split()), words.cues.split()) for words in LANGUAGES]
_LETTERS_ONLY = bytes(byte if bytes([byte]).islower() else ord(" ") for byte in range(256))
_EDGE_CHARS = 4000  # the middle of a longer message is a paste
_CLAUSE_CHARS = 200
_QUOTATION = re.compile(r'"[^"\n]{1,80}"|[“„「][^“”「」\n]{1,80}[”“」]')
_SENTENCE_END = re.compile(r"\.(?!\w)|[!?\n。]")
_CLAUSE_END = re.compile(
    r"(?<!auf),(?! (?:dass|was) )|[;:()]| - | (?:and(?! me)|but|because|so|pero|porque|aber|tapi|karena) "
)
_AFTERTHOUGHT = re.compile(
    r"(?: (?:please|pls|though|anywhere|at all|(?<!put th.. )(?<!keep th.. )in memory|ok|either|for later"
    r"|(?:after|beyond) this session|por favor|en ningun\w* \w+|bitte|ya|dong|di ?mana ?pun)"
    r"|在?任何地方|[了啊吧哦来來])+$"
)
_CONTENT = re.compile(r"\d|\w{3}|[\u3400-\u9fff]")


def request_in(text: str) -> Reach | None:
    """Return what a message asks not to be remembered, or None if it makes no such request."""
    if len(text) > 2 * _EDGE_CHARS:
        text = f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"
    text = text.casefold()
    message = ""
    for words, clause, sentence in _candidates(text):
        if _is_request(words, clause, sentence, message := message or _folded(_prose(text))):
            return _reach(words, clause, sentence, message)
    return None


def _candidates(text: str) -> Iterator[tuple[Language, str, str]]:
    """Yield each clause that may be a request, with its language and sentence."""
    if _languages(text):
        for sentence in _SENTENCE_END.split(_prose(text)):
            for words in _languages(sentence):
                clauses = _clauses(_folded(sentence))
                yield from ((words, *one) for one in clauses if _has(_key_phrases(words), one[0]))


def _languages(text: str) -> list[Language]:
    """Return those in which the text may hold a request. This sees every prompt, so it uses no pattern."""
    found = set(text.encode("ascii", "replace").translate(_LETTERS_ONLY).split())
    return [
        words
        for words, signals, cues in _FILTERS
        if (not signals or signals & found) and any(map(text.__contains__, cues))
    ]


@cache
def _key_phrases(words: Language) -> str:
    return f"{words.idiom}|{words.remember}|{words.store}|{words.forget}|{words.memory}"


def _reach(words: Language, clause: str, sentence: str, message: str) -> Reach:
    if _has(words.conversation, clause) and _is_bare(words, clause):
        return "this" if _has(f"{words.technical}|^(?:{words.elsewhere})", sentence) else "conversation"
    if _has(words.following, clause) and clause == _clauses(message)[-1][0]:
        return "following"
    return "previous" if _has(words.previous, clause) or _is_bare(words, message) else "this"


def _is_request(words: Language, clause: str, sentence: str, message: str) -> bool:
    if _has(words.idiom, clause):
        return True
    if _has(words.no_order, clause):
        return False
    if _has(words.memory, clause):
        is_about_ram = clause.endswith(" in memory") and _has(words.technical, sentence)
        return _has(f"{words.do_not}|{words.remove}", clause) and not is_about_ram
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
    if _has(words.conversation, clause):
        return True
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
    verbs = f"{words.remember}|{words.store}|{words.forget}"
    rest = _without(f"{words.conversation}|{words.secret}|{words.do_not}|{verbs}", clause)
    return _without(f"{words.that}|{words.filler}", rest)


def _is_bare(words: Language, message: str) -> bool:
    """Tell whether a message has nothing of its own to keep private."""
    formulas = f"{words.idiom}|{words.memory}|{words.remove}"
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


def _prose(text: str) -> str:
    return _QUOTATION.sub("_", without_code(text))


def _folded(text: str) -> str:
    """Drop what people type in many ways: accents, apostrophes and emphasis."""
    text = unicodedata.normalize("NFKD", text.replace("´", ""))
    text = re.sub("[\u0300-\u036f'’*¡¿]", "", text)
    return re.sub(r"[^\S\n]+", " ", re.sub("[–—]", " - ", text)).strip()
