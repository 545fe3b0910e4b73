"""Every version of every file that this machine's vault holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha1, sha256
from pathlib import Path
from typing import NamedTuple, Self

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import VaultPaths
from vault_memory.base.text import canonical, legible
from vault_memory.git import direct
from vault_memory.git.objects import SUBMODULE, BlobReader, Objects
from vault_memory.git.repository import Repository
from vault_memory.scanner.contents import blocks_of
from vault_memory.scanner.tombstones import lasting_identity
from vault_memory.store.format import fields, layout
from vault_memory.store.format.document import Document
from vault_memory.store.write import hand_edits, kept

# This finds the id of a file that does not parse. It must not change, since every clone must erase the same
# files. Unlike `identity.apparent_id` it is case-sensitive: here a wrong match would destroy a file.
_ID_LINE = re.compile(r"""^id: *["']?([^\s"']+)""", re.MULTILINE)


class EntryKeys(NamedTuple):
    """The front-matter values and hashes that identify a file as an entry."""

    id: str | None = None
    lasting_identity: str | None = None
    text_hash: bytes = b""  # a hash of the body, or empty if there is none
    conflict_of: str | None = None
    session: str | None = None


@dataclass(frozen=True)
class StoredVersion:
    """One version of a file. Its bytes are read on demand, a block at a time, so that memory stays flat."""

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

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def id(self) -> str | None:
        """An entry's id, even for a copy outside the entry folders."""
        return self.keys.id or (layout.path_id(self.path) if layout.is_entry(self.path) else None)

    @cached_property
    def keys(self) -> EntryKeys:
        """Read the file as an entry, even if its front matter is broken."""
        if layout.is_attachment(self.path):
            return EntryKeys()
        data = self.head()
        identity, document = lasting_identity(legible(data)), Document.try_parse(data)
        if not document:
            found = _ID_LINE.search(legible(data))
            return EntryKeys(found[1] if found else None, identity)
        body = canonical(document.body)
        text_hash = sha256(body.encode(errors="surrogatepass")).digest() if body else b""
        conflict_of, session = fields.CONFLICT_OF.value(document), fields.SESSION.value(document)
        return EntryKeys(fields.ID.value(document), identity, text_hash, conflict_of, session)


def _blocks_of(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        yield from blocks_of(stream)


class Inventory:
    """The history under every ref and in the reflog, the staged files, and the uncommitted ones."""

    def __init__(
        self, repository: Repository, keeping: str | None = None, vault: VaultPaths | None = None
    ) -> None:
        """Leave out the history that `keeping` reaches. With a `vault`, include its kept files."""
        if direct.object_format(repository.work_tree) != "sha1":
            raise VaultError(
                f"{repository.work_tree} is a SHA-256 repository, whose history git-filter-repo cannot "
                "rewrite, so nothing was erased. To get rid of the text, remove it from the files, move "
                ".git away so that the vault starts a new history, and delete that .git and the remote."
            )
        self.repository = repository
        self.objects = Objects(repository)
        self.parents = self.objects.parents_of_all(without=keeping)  # parents come first
        # Git's own status overlooks some edits, as it does under `assume-unchanged`.
        status = repository.status()
        hidden, _ = hand_edits.hidden_from_status(repository, status, repository.index_entries())
        self.status = replace(status, unstaged={**status.unstaged, **hidden})
        self._uncommitted_paths = sorted({*status.staged, *self.status.unstaged, *status.ignored})
        self.refs = self.objects.refs()
        self.changes = [*self.objects.changes([*self.parents])]
        self._vault = vault
        self._reader = BlobReader(repository)
        self._stored: dict[tuple[str, str], StoredVersion] = {}

    @cached_property
    def committed(self) -> list[StoredVersion]:
        return [*dict.fromkeys(self._version(one.path, one.blob) for one in self.changes if one.blob)]

    @cached_property
    def staged(self) -> list[StoredVersion]:
        listing = self.repository.index_listing() if self.status.staged else []
        return [
            self._version(path, entry.blob)
            for path, entry in listing
            if path in self.status.staged and entry.mode != SUBMODULE
        ]

    @cached_property
    def uncommitted(self) -> list[StoredVersion]:
        """Files that may differ from the head: edited, withheld, or ignored like an editor's backup."""
        root = self.repository.work_tree
        return [
            StoredVersion.of_file(path, root / path)
            for path in self._uncommitted_paths
            if (root / path).is_file() and not (root / path).is_symlink()
        ]

    @cached_property
    def kept(self) -> list[StoredVersion]:
        """What recovery rolled back, and what `doctor` replaced."""
        return [StoredVersion.of_file(*item) for item in kept.contents(self._vault)] if self._vault else []

    @cached_property
    def clean(self) -> list[StoredVersion]:
        """The files that are unchanged since the head."""
        changed = {*self.status.staged, *self.status.unstaged}
        return [
            self._version(path, blob.id)
            for path, blob in self.objects.tree("HEAD").items()
            if path not in changed and blob.mode != SUBMODULE
        ]

    @cached_property
    def current(self) -> list[StoredVersion]:
        """The files in the work tree, except ignored ones."""
        return [*self.clean, *(v for v in self.uncommitted if v.path not in self.status.ignored)]

    @cached_property
    def everything(self) -> list[StoredVersion]:
        return [*self.committed, *self.staged, *self.uncommitted, *self.kept]

    @cached_property
    def nested_repositories(self) -> list[str]:
        """Folders with a history of their own, which git does not look into."""
        root = self.repository.work_tree
        linked = {change.path for change in self.changes if change.mode == SUBMODULE}
        return sorted(path for path in {*self._uncommitted_paths, *linked} if (root / path / ".git").exists())

    def _version(self, path: str, blob: str) -> StoredVersion:
        """Return one shared object for each version, so that its keys are read once."""
        return self._stored.setdefault((path, blob), StoredVersion(path, blob, self._reader))
