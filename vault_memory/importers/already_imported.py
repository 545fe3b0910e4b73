"""The record of earlier imports. It is in their commits, so it is synced and outlives the files.

Besides an `Id` trailer for each item, the commit of an import of files has one `Folder` trailer, and an
`Imported` trailer for each file. They hold only hashes. A masked note is in no commit, so its
trailers are kept in a file on this machine.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from vault_memory.base import records
from vault_memory.base.dates import now
from vault_memory.base.files import replace_file
from vault_memory.base.paths import VaultPaths
from vault_memory.git import log
from vault_memory.git.log import Commit
from vault_memory.history import commits
from vault_memory.scanner import tombstones
from vault_memory.store.write.transaction import Transaction

ACTION = "import"


class ImportOrigin(NamedTuple):
    """Where one import read its files."""

    name: str  # the folder's name, and the project that it went to
    collection: str  # shared by all imports of these notes, wherever their folder was
    machine: str
    location: str


class ImportedFile(NamedTuple):
    """Hashes that link a file at the source to the file that one import made of it."""

    source: str  # its path below the imported folder
    version: str  # its content there
    path: str  # where it was written
    content: str  # what was written there
    entry: str  # the id by which to find it after a move


@dataclass(frozen=True)
class PastImport:
    time: datetime
    origin: ImportOrigin
    files: list[ImportedFile]


class ImportHistory:
    """Every earlier import. One that was undone does not count, so that it can be run again."""

    def __init__(self, transaction: Transaction, vault: VaultPaths) -> None:
        root = transaction.tree.root
        wanted = (f"^Action: {ACTION}$", f"^{commits.UNDOES}: ")
        history = log.commits(root, "HEAD", matching=wanted)
        undone = commits.undone(history)
        self.commits = [one for one in reversed(history) if one.action == ACTION and one.id not in undone]
        entries = transaction.query(lambda view: view.catalog.entries())
        self.entries = {entry.path: entry for entry in entries}
        # The entries' own ids count too, since a vault may have been copied without its history.
        self.ids = {entry.id for entry in entries}.union(*(one.trailers("Id") for one in self.commits))
        # Merging keeps the commits in their order, whatever the machines' clocks said.
        self.imports = list(
            heapq.merge(_parse(self.commits), _parse(_local_records(vault)), key=lambda past: past.time)
        )
        paths = (f"{tombstones.FOLDER}/{file.name}" for file in root.glob(f"{tombstones.FOLDER}/*"))
        self._tombstones = [
            tombstones.Tombstone.parse(path, transaction.tree.read(path) or b"") for path in paths
        ]

    def has(self, item_id: str) -> bool:
        return item_id in self.ids or self.was_purged(item_id)

    def was_purged(self, item_id: str) -> bool:
        return any(tombstone.marks("id", item_id) for tombstone in self._tombstones)


def trailers(origin: ImportOrigin, files: Iterable[ImportedFile]) -> tuple[str, ...]:
    lines = [f"Imported: {' '.join(file)}" for file in files]
    return (f"Folder: {' '.join(origin)}", *lines) if lines else ()


def record_locally(vault: VaultPaths, origin: ImportOrigin, files: Iterable[ImportedFile]) -> None:
    """Add a paragraph to the local record: the time in seconds, and then the trailers."""
    if lines := trailers(origin, files):
        paragraph = "\n".join([str(int(now().timestamp())), *lines, "", ""])
        replace_file(
            vault.imported_uncommitted, (records.read_text(vault.imported_uncommitted) + paragraph).encode()
        )


def _local_records(vault: VaultPaths) -> Iterator[Commit]:
    """Yield each paragraph of the local record as if it were a commit."""
    for paragraph in records.read_text(vault.imported_uncommitted).split("\n\n"):
        seconds, _, lines = paragraph.partition("\n")
        if seconds.isdecimal():
            yield Commit("", (), "", datetime.fromtimestamp(int(seconds), UTC), f"\n\n{lines}")


def _parse(imports: Iterable[Commit]) -> Iterator[PastImport]:
    for commit in imports:
        origin, rows = (commit.trailer("Folder") or "").split(), map(str.split, commit.trailers("Imported"))
        if len(origin) == len(ImportOrigin._fields):
            files = [ImportedFile(*row) for row in rows if len(row) == len(ImportedFile._fields)]
            yield PastImport(commit.time, ImportOrigin(*origin), files)
