"""Private keys: armoured, in PuTTY's format, as JSON, or with their header cut off."""

import binascii
import re
from collections.abc import Iterator

from vault_memory.scanner.rule import Hit, Rule, Text, matching, pattern
from vault_memory.scanner.secrets.shapes import is_placeholder, is_random

_NAME = "private-key"
_ARMOUR = r"""
    (?: -{3,5}[ ]? )? (?P<edge> begin | end ) [ ] (?: [a-z0-9]{1,12}[ ] ){0,3}
    (?: private | secret | static ) [ ]key (?: [ ]block | [ ]v1 )? (?: [ ]?-{3,5} )?
"""
# What may stand between two lines of a key: line breaks, real or escaped, quoting and indentation.
_BREAK = r"""(?: \\{1,2}[nr] | <br/?> | [\s"'>\#+,|*\\] ){1,80}"""
_HEADER_LINES = rf"(?: {_BREAK} (?: Proc-Type | DEK-Info | Version | Comment ): [^\n\\]{{0,200}}+ ){{0,4}}"
_LINE = r"[A-Za-z0-9+/]{20,}+ ={0,2}"
_LAST_LINE = r"""[ \t]* (?: \r?\n | \\n ) [ \t>]* [A-Za-z0-9+/]{1,19}+ ={0,2} (?= \r?\n | \\n | ["'`] | $ )"""
_BODY = rf"{_LINE} (?: {_BREAK} {_LINE} )* (?: {_LAST_LINE} )?"
_SLACK = 200  # characters of checksum, damage or quoting between a key's body and its end line


def _armoured(text: Text) -> Iterator[Hit]:
    edges = list(pattern(_ARMOUR).finditer(text.lower))
    for opening, closing in zip(edges, [*edges[1:], None], strict=False):
        if opening["edge"] != "begin":
            continue
        limit = closing.start() if closing else len(text.cased)
        body = pattern(rf"{_HEADER_LINES} (?: {_BREAK} )? {_BODY}").match(text.cased, opening.end(), limit)
        if body and _is_key_material(body[0]):
            closed = closing and closing["edge"] == "end" and limit - body.end() <= _SLACK
            yield _NAME, opening.start(), closing.end() if closing and closed else body.end()


def _is_key_material(body: str) -> bool:
    return any(not is_placeholder(line[0]) for line in pattern(_LINE).finditer(body))


# Base64 of OpenSSH's magic bytes, of a DER sequence, or of a whole armoured file.
_ENCODED = rf"(?<![A-Za-z0-9+/]) (?= b3BlbnNzaC1rZXk | M[A-I][\w+/]{{38}} | LS0tLS1CRUdJTi ) {_BODY}"
# A private key's sequence opens with version 0 or 1; those of certificates and public keys don't.
_PRIVATE_BYTES = rb"""(?sx)
      openssh-key-v1 | -----BEGIN[ A-Z]+PRIVATE
    | \x30 (?: [\x20-\x7f] | \x81. | \x82.. ) \x02\x01[\x00\x01] [\x02\x04\x30]
"""


def _headerless(text: Text) -> Iterator[Hit]:
    for match in pattern(_ENCODED).finditer(text.cased):
        head = pattern(r"[^A-Za-z0-9+/]").split(match[0][:48])[0]
        if re.match(_PRIVATE_BYTES, binascii.a2b_base64(head[: len(head) // 4 * 4])):
            yield _NAME, *match.span()


_PUTTY = rf"private-lines: [ ]? \d{{1,3}} {_BREAK} ( {_BODY} )"
_JSON_WEB_KEY = r"""["'] (?: d | p | q | dp | dq | qi | k ) \\?["'] \s{0,4}:\s{0,4} \\?["'] ( [\w-]{22,}+ )"""

RULES = (
    Rule(_armoured, ["private key", "secret key", "static key"]),
    # The cues are the base64 of what follows the length in each kind of key.
    Rule(_headerless, ["b3blbnnzac1", "ls0tls1crudjti", "ibaa", "ibad", "caqa", "caqe", "agea", "ageb"]),
    matching(_NAME, _PUTTY, is_random, ["private-lines:"]),
    matching(_NAME, _JSON_WEB_KEY, is_random, ["kty"]),
)
