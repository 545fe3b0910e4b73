"""Every version of every file that this machine's vault holds."""

import os
from dataclasses import dataclass
from functools import cached_property

from vault_memory.git.dates import blob_id
from vault_memory.git.objects import Blob, Objects
from vault_memory.git.repository import Repository
from vault_memory.scanner import history


@dataclass(frozen=True)
class Version:
    path: str
    blob: str
    data: bytes


class Holdings:
    """History under every ref and in the reflog, what is staged, and the files that are not committed."""

    def __init__(self, repository: Repository, spare: str | None = None) -> None:
        """History that `spare` reaches is left out."""
        self.repository = repository
        self.objects = Objects(repository)
        self.objects.require_whole_history()
        self.status = repository.status()
        self.refs = self.objects.refs()
        revisions = ("--all", "--reflog", *([f"^{spare}"] if spare else []))
        listing = self.objects.git("rev-list", "--reverse", "--topo-order", "--parents", *revisions, "--")
        rows = map(str.split, listing.decode().splitlines())
        self.parents = {commit: parents for commit, *parents in rows}  # parents come first
        self.changes = [*history.versions(self.objects.git, [*self.parents])]

    @cached_property
    def committed(self) -> list[Version]:
        return self._read({(change.path, change.blob): None for change in self.changes if change.blob})

    @cached_property
    def staged(self) -> list[Version]:
        listing = self.objects.git("ls-files", "--stage", "-z") if self.status.staged else b""
        rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0"))
        return self._read(
            {(path, about.split()[1]): None for about, _, path in rows if path in self.status.staged}
        )

    @cached_property
    def loose(self) -> list[Version]:
        """Files that may differ from the head: edited, withheld, or ignored like an editor's backup."""
        root = self.repository.work_tree
        files = {
            path: root / path
            for path in sorted({*self.status.staged, *self.status.unstaged, *self.status.ignored})
        }
        contents = {
            path: file.read_bytes()
            for path, file in files.items()
            if file.is_file() and not file.is_symlink()
        }
        return [Version(path, blob_id(data), data) for path, data in contents.items()]

    @cached_property
    def living(self) -> list[Version]:
        """The files as they are now, leaving out ignored ones."""
        changed = {*self.status.staged, *self.status.unstaged}
        clean = {
            (path, blob.id): None for path, blob in self.objects.tree("HEAD").items() if path not in changed
        }
        return [*self._read(clean), *(version for version in self.loose if version.path in changed)]

    @property
    def everything(self) -> list[Version]:
        return [*self.committed, *self.staged, *self.loose]

    def _read(self, files: dict[tuple[str, str], None]) -> list[Version]:
        self.objects.load(Blob(blob) for _, blob in files)
        return [Version(path, blob, self.objects.read(Blob(blob))) for path, blob in files]
