"""Finding and replacing secrets in files of any size and kind.

A small UTF-8 file is searched as text. Any other file is searched as bytes, a block at a time, for each
secret in each encoding.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from vault_memory.base.text import NotTextError, encoding_of, is_binary
from vault_memory.maintenance.purge.inventory import StoredVersion
from vault_memory.scanner.contents import BLOCK
from vault_memory.scanner.tombstones import REDACTED, Tombstone, without_secrets

_ENCODINGS = ("utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_OVERLAP = 1 << 16  # between the blocks that are searched by hash; longer than any secret in any encoding
_PRINTABLE = re.compile(r"[^\x00-\x08\x0e-\x1f\ufffd]{6,}")


class KnownSecrets(Tombstone):
    """A tombstone whose secrets are still in memory, so that a search need not hash every position."""

    def __init__(self, secrets: Collection[str], findings: Iterable[str] = ()) -> None:
        super().__init__()
        self.secrets = secrets
        self.add("finding", findings)
        self._findings = self.only("finding")
        for secret in secrets:
            self.add_secret(secret)

    def secrets_in(self, text: str) -> Iterator[tuple[int, int]]:
        for secret in self.secrets:
            start = -1
            while (start := text.find(secret, start + 1)) >= 0:
                yield start, start + len(secret)
        yield from self._findings.secrets_in(text)


class Redactor:
    """Applies the secrets of some tombstones. It searches each blob once."""

    def __init__(self, tombstones: Sequence[Tombstone]) -> None:
        self.has_secrets = any(tombstone.has("text", "finding") for tombstone in tombstones)
        self.binary: set[str] = set()  # the blobs that were searched and are not text
        self._tombstones = tombstones
        self._has_secret: dict[str, bool] = {}
        self._found: dict[str, dict[bytes, bytes]] = {}  # the replacements for each blob searched as bytes
        self._known = encodings(s for one in tombstones if isinstance(one, KnownSecrets) for s in one.secrets)

    def text(self, text: str) -> str:
        return without_secrets(text, self._tombstones)

    def data(self, data: bytes) -> bytes:
        """Redact something small that we or git wrote as UTF-8."""
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def changes(self, version: StoredVersion) -> bool:
        """Return whether a file holds a secret."""
        if self.has_secrets and version.blob not in self._has_secret:
            head = version.head()
            if is_small_utf8(head):
                self._has_secret[version.blob] = self.data(head) != head
            else:
                self._found[version.blob] = self._search(version, head)
                self._has_secret[version.blob] = bool(self._found[version.blob])
        return self._has_secret.get(version.blob, False)

    def redacted(self, version: StoredVersion) -> Iterator[bytes]:
        """Yield a file's bytes without its secrets, in pieces."""
        if not self.changes(version):
            return version.blocks()
        if version.blob in self._found:
            return replaced(version.blocks(), self._found[version.blob])
        return iter([self.data(b"".join(version.blocks()))])

    def _search(self, version: StoredVersion, head: bytes) -> dict[bytes, bytes]:
        """Return the encoded secrets that a file holds, each with its replacement."""
        if binary := is_binary(head):
            self.binary.add(version.blob)
        hashed = [tombstone.only(*_hashed_kinds(tombstone, binary)) for tombstone in self._tombstones]
        secrets = {
            text[start:end]
            for text in (_decodings(version, head, binary) if any(map(bytes, hashed)) else ())
            for tombstone in hashed
            for start, end in tombstone.secrets_in(text)
        }
        wanted = self._known | encodings(secrets)
        return {encoded: wanted[encoded] for encoded in found_in(version.blocks(), wanted)}


def is_small_utf8(head: bytes) -> bool:
    """Return whether a file's first block is all of it, and is UTF-8 text."""
    try:
        return len(head) < BLOCK and "\0" not in head.decode() and not is_binary(head)
    except UnicodeDecodeError:
        return False


def encodings(texts: Iterable[str]) -> dict[bytes, bytes]:
    """Map each text, in each encoding and with either line end, to the mask in that encoding."""
    found = {}
    for text in texts:
        for encoding in _ENCODINGS:
            for variant in (text, re.sub(r"\r?\n", "\r\n", text)):
                with suppress(UnicodeEncodeError):
                    found[variant.encode(encoding)] = REDACTED.encode(encoding)
    return found


def found_in(blocks: Iterable[bytes], needles: Collection[bytes]) -> set[bytes]:
    windows = _overlapping(blocks, max(map(len, needles))) if needles else iter(())
    return {needle for window in windows for needle in needles if needle in window}


def replaced(blocks: Iterable[bytes], replacements: Mapping[bytes, bytes]) -> Iterator[bytes]:
    """Replace as if the blocks were joined. Of two matches that start together, the longer wins."""
    needles = sorted(replacements, key=len, reverse=True)
    pattern = re.compile(b"|".join(map(re.escape, needles)))
    pending = b""
    for block in blocks:
        pending += block
        # A match that starts later than this may go on in the next block.
        settled, copied = len(pending) - len(needles[0]), 0
        for match in pattern.finditer(pending):
            if match.start() > settled:
                break
            yield pending[copied : match.start()] + replacements[match[0]]
            copied = match.end()
        yield pending[copied : max(copied, settled)]
        pending = pending[max(copied, settled) :]
    yield pattern.sub(lambda match: replacements[match[0]], pending)


def _hashed_kinds(tombstone: Tombstone, binary: bool) -> Iterator[str]:
    if not isinstance(tombstone, KnownSecrets):
        yield "text"
    if not binary:  # a finding is a short value next to a keyword, which occurs only in text
        yield "finding"


def _decodings(version: StoredVersion, head: bytes, binary: bool) -> Iterator[str]:
    """Yield the text in a file. Without its zero bytes, ASCII in UTF-16 and UTF-32 reads as itself."""
    encoding = "utf-8"
    with suppress(NotTextError):
        encoding = encoding if binary else encoding_of(head)
    for window in _overlapping(version.blocks(), _OVERLAP):
        text = window.replace(b"\0", b"").decode(errors="replace")
        yield "\n".join(_PRINTABLE.findall(text)) if binary else text
        if encoding != "utf-8":
            yield window.decode(encoding, "replace")


def _overlapping(blocks: Iterable[bytes], overlap: int) -> Iterator[bytes]:
    window = b""
    for block in blocks:
        window = window[-overlap:] + block
        yield window
