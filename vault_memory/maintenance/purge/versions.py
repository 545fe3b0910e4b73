"""One version of a file. Its bytes are read when needed, a block at a time, so that memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha1, sha256
from pathlib import Path
from typing import NamedTuple, Self

from vault_memory.base.text import canonical, legible
from vault_memory.git.objects import BlobReader
from vault_memory.scanner.contents import blocks_of
from vault_memory.scanner.tombstones import lasting_identity
from vault_memory.store.format import fields, layout
from vault_memory.store.format.document import Document
from vault_memory.store.format.identity import apparent_id


class EntryKeys(NamedTuple):
    """The front-matter values and hashes that identify a file as an entry."""

    id: str | None = None
    birth: str | None = None
    text_hash: bytes = b""  # a hash of the body, or empty if there is none
    conflict_of: str | None = None
    session: str | None = None


@dataclass(frozen=True)
class StoredVersion:
    path: str
    blob: str
    origin: Path | BlobReader = field(compare=False)

    @classmethod
    def of_file(cls, path: str, file: Path) -> Self:
        digest = sha1(b"blob %d\0" % file.stat().st_size, usedforsecurity=False)
        for block in _blocks_of(file):
            digest.update(block)
        return cls(path, digest.hexdigest(), file)

    def blocks(self) -> Iterator[bytes]:
        return _blocks_of(self.origin) if isinstance(self.origin, Path) else self.origin.blocks(self.blob)

    def head(self) -> bytes:
        """Read the first block, which is the whole of any entry that is within the size limit."""
        return next(self.blocks(), b"")

    def body(self) -> str:
        document = Document.try_parse(self.head())
        return document.body if document else ""

    @cached_property
    def keys(self) -> EntryKeys:
        """Read the file as an entry, even if its front matter is broken."""
        if layout.is_attachment(self.path):
            return EntryKeys()
        data = self.head()
        created, document = lasting_identity(legible(data)), Document.try_parse(data)
        if not document:
            return EntryKeys(apparent_id(data), created)
        body = canonical(document.body)
        text_hash = sha256(body.encode(errors="surrogatepass")).digest() if body else b""
        conflict_of, session = fields.CONFLICT_OF.value(document), fields.SESSION.value(document)
        return EntryKeys(fields.ID.value(document), created, text_hash, conflict_of, session)


def _blocks_of(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        yield from blocks_of(stream)
