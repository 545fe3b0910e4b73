"""Recognising a user's request not to remember something."""

import re
import unicodedata
from functools import cache
from typing import Literal

from vault_memory.conversations.withholding.phrases import LANGUAGES
from vault_memory.conversations.withholding.tags import without_code

Reach = Literal["previous", "this", "following"]
"""The message that a request is about. Its own is withheld in any case."""

_EDGE_CHARS = 4000  # the middle of a longer message is a paste
_QUOTATION = re.compile(r'"[^"\n]{1,80}"|[“„「][^“”「」\n]{1,80}[”“」]')
_COURTESY = re.compile(
    r"""(?x)\b(?:no|oh|oops|wait|sorry|actually|please|pls|thanks|ok|okay|and|but|that|thats|it|its|is|was|private|personal
    |confidential|por|favor|perdon|espera|es|privado|nein|bitte|moment|das|ist|war|privat|maaf|tolong|ya|eh|itu|pribadi)\b
    |[\W请請啊吧了哦]|等等|谢谢|抱歉"""
)
_BARE_BYTES = 3  # what else a bare request may say
_LAST_CLAUSE = r"[^.,;:!?\n]{0,30}\W{0,3}$"


def request_in(text: str) -> Reach | None:
    """Return what a message asks not to be remembered, or None if it makes no such request."""
    words = _folded(text)
    for language in LANGUAGES:
        if _pattern(language.cues).search(words) and _pattern(language.request).search(words):
            if _pattern(f"(?:{language.following}){_LAST_CLAUSE}").search(words):
                return "following"
            is_bare = (
                len(_COURTESY.sub("", _pattern(language.request).sub("", words)).encode()) <= _BARE_BYTES
            )
            return "previous" if is_bare or _pattern(language.previous).search(words) else "this"
    return None


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\n *", "", source))


def _folded(text: str) -> str:
    """Drop code, quotations, and what people type in many ways: case, accents, apostrophes and emphasis."""
    if len(text) > 2 * _EDGE_CHARS:
        text = f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"
    text = unicodedata.normalize("NFKD", _QUOTATION.sub("_", without_code(text)).replace("´", "").casefold())
    text = re.sub("[\u0300-\u036f'’*¡¿]", "", text).replace("。", ".")
    return re.sub(r"[^\S\n]+", " ", re.sub("[–—]", " - ", text)).strip()
