"""Separating a user's own words from what they quote and paste."""

import re
import unicodedata

from vault_memory.base.text import sentences

QUOTED = "_"

# A correction comes at the start or the end of a message. Reading only those bounds the work.
_EDGE_CHARS = 1500

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_OUTPUT = re.compile(
    r"""(?x)
    \s*> | \ {4} | \t | [$+] | [#](?!\d) | // | @@ | \[(?!Image) | [{<] | \d{2,4}[-:/]\d\d
    | (?:[\w.-]{1,20}\ )?(?:ERR|ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|TRACE|E)\b[\ :!\]]
    | [\w.]{0,60}(?:Error|Exception|Warning): | [\w./-]{1,200}:\d
    | (?i:error|warning|fatal|hint|panic|remote|make|bash|user|assistant|customer|reviewer)(?:\[\w{1,9}\])?:
    """
)
# Someone else's prose looks like the user's, so all that follows its announcement counts as pasted.
_PROSE = (
    r"e?-?mails?|messages?|comments?|reviews?|feedback|tickets?|reply|thread|transcript|text|letter|"
    r"correo|mensajes?|comentarios?|texto|nachricht|kommentare?|pesan|komentar|ulasan|teks"
)
_AUTHOR = r"customer|client|reviewer|colleague|boss|slack|cliente|revisor|kunden?|kollegen?|pelanggan|klien"
_ANNOUNCEMENT = rf"""(?imx)
    (?: \b(?:{_PROSE})(?:\ (?:from|on|by|of|i\ got|de|del|vo[mn]|aus|des|der|dari)\b[^:.\n]{{0,40}})?
      | \b(?:{_AUTHOR})\b[^:.,\n]{{0,30}}
      | (?<!\bi\ )(?<!\byou\ )\b(?:wrote|writes|sa(?:id|ys)|sent|escribió|dice|schreibt|schrieb|menulis)
        (?:\ (?:me|us|this|esto|mir|uns))*
      | (?:邮件|郵件|评论|評論|意见|意見|反馈|留言|消息|客户|客戶|同事)[^:：。\n]{{0,8}}
    ) (?::(?=\s)|：)
    | ^(?:from|subject|betreff|asunto):\  | ^(?:dear|sehr\ geehrte|estimad[oa]|yth)
"""
_QUOTATION = re.compile(
    r"""`[^`\n]{0,400}`|"[^"]{0,600}"|[“„][^“”]{0,600}[”“]|«[^«»]{0,600}»|「[^「」]{0,600}」"""
    r"""|(?<!\w)['\u2018][^\n]{1,200}?['\u2019](?!\w)"""
)


def own_words(text: str) -> str:
    """Return `text` without code blocks, program output and other people's pasted prose."""
    lines, fence = [], ""
    for line in text.strip().splitlines():
        marker = _FENCE.match(line)
        if fence:
            fence = "" if marker and marker[1].startswith(fence) else fence
        elif marker and marker[1] not in line[marker.end() :]:
            fence = marker[1]
        elif not _OUTPUT.match(line):
            lines.append(line)
    words = "\n".join(lines).strip()
    if len(words) > 2 * _EDGE_CHARS:
        words = f"{words[:_EDGE_CHARS]}\n{QUOTED}{words[-_EDGE_CHARS:]}"
    if "\n" in words or ":" in words or "：" in words:
        announcement = re.search(_ANNOUNCEMENT, masked(words))
        return words[: announcement.end()] if announcement else words
    return words


def masked(words: str) -> str:
    """Replace each character of a quotation with a placeholder, so that positions stay the same."""
    return _QUOTATION.sub(lambda quotation: QUOTED * len(quotation[0]), words)


def folded_sentences(words: str) -> list[str]:
    return [folded for sentence in sentences(masked(words)) if (folded := fold(sentence))]


def fold(text: str) -> str:
    """Drop what people type in many ways or not at all: case, accents, apostrophes and emphasis."""
    plain = unicodedata.normalize("NFKD", text.replace("\u00b4", "").casefold())
    plain = re.sub("[\u0300-\u036f'\u2019\ufeff*¡¿]", "", plain).replace("。", ".")
    plain = re.sub(f"{QUOTED}+", QUOTED, plain)
    return " ".join(re.sub("[\u2013\u2014]", " - ", plain).split())
