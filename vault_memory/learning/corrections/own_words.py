"""Separating a user's own words from what they quote and paste."""

import re
import unicodedata

from vault_memory.base.text import sentences

QUOTED = "_"

# A correction comes at the start or the end of a message. Reading only those bounds the work.
_EDGE_CHARS = 1500

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_PASTED = re.compile(
    r"""(?x)
    \s*> | \ {4} | \t | [$+#] | // | @@ | \[ | [{<] | \d{2,4}[-:/]\d\d
    | (?:[\w.-]{1,20}\ )?(?:ERR|ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|TRACE|E)\b[\ :!\]]
    | [\w.]{0,60}(?:Error|Exception|Warning): | [\w./-]{1,200}:\d
    | (?i:error|warning|fatal|hint|panic|remote|make|bash|user|assistant|customer|reviewer)(?:\[\w{1,9}\])?:
    """
)
_QUOTATION = re.compile(
    r"""`[^`\n]{0,400}`|"[^"]{0,600}"|[“„][^“”]{0,600}[”“]|«[^«»]{0,600}»|「[^「」]{0,600}」"""
    r"""|(?<!\w)['\u2018][^\n]{1,200}?['\u2019](?!\w)"""
)


def own_words(text: str) -> str:
    """Return `text` without code blocks and pasted output, and with a placeholder for each quotation."""
    lines, fence = [], ""
    for line in text.strip().splitlines():
        marker = _FENCE.match(line)
        if fence:
            fence = "" if marker and marker[1].startswith(fence) else fence
        elif marker and marker[1] not in line[marker.end() :]:
            fence = marker[1]
        elif not _PASTED.match(line):
            lines.append(line)
    words = "\n".join(lines).strip()
    if len(words) > 2 * _EDGE_CHARS:
        words = f"{words[:_EDGE_CHARS]}\n{QUOTED}{words[-_EDGE_CHARS:]}"
    return _QUOTATION.sub(QUOTED, words)


def folded_sentences(words: str) -> list[str]:
    return [folded for sentence in sentences(words) if (folded := fold(sentence))]


def fold(text: str) -> str:
    """Drop what people type in many ways or not at all: case, accents, apostrophes and emphasis."""
    plain = unicodedata.normalize("NFKD", text.replace("\u00b4", "").casefold())
    plain = re.sub("[\u0300-\u036f'\u2019\ufeff*¡¿]", "", plain).replace("。", ".")
    return " ".join(re.sub("[\u2013\u2014]", " - ", plain).split())
