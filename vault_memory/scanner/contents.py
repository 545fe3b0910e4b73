"""Scans a file's bytes, text or binary, one passage at a time so that memory stays flat."""

import codecs
import io
from collections import namedtuple
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from vault_memory.base.text import BOM, NotTextError, encoding_of, is_binary
from vault_memory.scanner.engine import Finding, scan, unmistakable_secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

TEXT, UNDECODABLE, BINARY = "text", "undecodable", "binary"
BLOCK = 1 << 20  # bytes read at a time. Every entry fits in one block.

_SHORTEST_CREDENTIAL = 20
_IS_ASCII_TEXT = bytes(32 <= byte < 127 or byte in b"\t\r\n" for byte in range(256))
_ASCII_OR_SPACE = bytes(byte if _IS_ASCII_TEXT[byte] else 32 for byte in range(256))
_MAX_NON_TEXT = 0.1  # up to this share of its bytes, a file counts as a log or a dump of settings


class Passage(namedtuple("Passage", "text form line")):
    """Text from a file whose `form` is TEXT, UNDECODABLE or BINARY. It begins on `line`."""

    def findings(self, allowed: Container[str]) -> list[Finding]:
        """Scan with the rules that suit the file. Lines count from its start, offsets from the passage's."""
        if self.form == BINARY:
            return [finding._replace(line=1) for finding in unmistakable_secrets(self.text, allowed)]
        return [finding._replace(line=self.line + finding.line - 1) for finding in scan(self.text, allowed)]


def passages(blocks: Iterable[bytes]) -> Iterator[Passage]:
    """Read a file that comes in blocks of BLOCK bytes. There is always at least one passage."""
    blocks = iter(blocks)
    head = next(blocks, b"")
    form, encoding = _form_of(_whole_characters(head))
    is_guess = encoding.startswith("utf-16") and not head.startswith(BOM.encode(encoding))
    if is_guess and head.count(0) < len(head) * _MAX_NON_TEXT:
        # Nearly any bytes decode as UTF-16, and a wrong guess must not hide a secret that is there in ASCII.
        yield Passage(head.translate(_ASCII_OR_SPACE).decode(), UNDECODABLE, 1)
    blocks = chain([head], blocks)
    if form == BINARY:
        texts: Iterator[str] = map(_strings, _at_string_ends(blocks))
    elif form == UNDECODABLE:
        # Credentials are mostly ASCII, which legacy encodings and stray bytes leave as it is.
        texts = _at_paragraphs(_decoded((block.translate(_ASCII_OR_SPACE) for block in blocks), encoding))
    else:
        texts = _at_paragraphs(_decoded(blocks, encoding))
    line = 1
    for text in texts:
        yield Passage(text.lstrip(BOM) if line == 1 else text, form, line)
        line += text.count("\n")


def blocks_of(file: "IO[bytes]") -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK), b"")


def _form_of(head: bytes) -> tuple[str, str]:
    """Return a file's form, and the encoding in which to scan it."""
    if not is_binary(head):
        with suppress(NotTextError):
            return TEXT, encoding_of(head)
    elif head.startswith(b"%PDF-") or head.translate(_IS_ASCII_TEXT).count(0) > len(head) * _MAX_NON_TEXT:
        return BINARY, "ascii"
    return UNDECODABLE, "ascii"


def _whole_characters(head: bytes) -> bytes:
    """Drop the end of a full block if it may be part of a character, which would hide the encoding."""
    if len(head) < BLOCK:
        return head
    return head[: next((end for end in range(BLOCK, 0, -4) if head[end - 1] < 0x80), BLOCK)]


def _decoded(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    for block in blocks:
        yield decoder.decode(block, final=len(block) < BLOCK)


def _at_paragraphs(texts: Iterator[str]) -> Iterator[str]:
    """Move each break between blocks back to the end of a paragraph, or failing that a line or a word."""
    pending = next(texts, "")
    for text in texts:
        places = (pending.rfind(gap, len(pending) // 2) for gap in ("\n\n", "\n", " ", ","))
        cut = next((place + 1 for place in places if place >= 0), len(pending))
        yield pending[:cut]
        pending = pending[cut:] + text
    yield pending


def _at_string_ends(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Move each break between blocks back to where it splits no ASCII string."""
    pending = b""
    for block in blocks:
        data = pending + block
        cut = data.translate(_IS_ASCII_TEXT).rfind(0, len(pending)) + 1 or len(data)
        yield data[:cut]
        pending = data[cut:]
    yield pending


def _strings(data: bytes) -> str:
    """Extract the runs of ASCII that could hold a credential, as strings(1) does."""
    mask = data.translate(_IS_ASCII_TEXT) + b"\0"
    found, end = [], 0
    while (start := mask.find(b"\1" * _SHORTEST_CREDENTIAL, end)) >= 0:
        end = mask.index(0, start)
        found.append(data[start:end])
    return b"\n\n".join(found).decode()
