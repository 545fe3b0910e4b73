"""What earlier imports took. Their commits list it, so the record is synced and outlives the files.

Besides an `Id` for each item, the commit of an import of files has one `Folder` trailer, and an
`Imported` trailer for each file. They hold only hashes. A masked note is in no commit, so its
receipt stays on this machine, in the same form.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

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


class Receipt(NamedTuple):
    """What one import made of one file."""

    source: str  # its path below the imported folder
    version: str  # its content there
    path: str  # where it was put
    content: str  # what was put there
    entry: str  # the id by which to find it after a move


@dataclass(frozen=True)
class PastImport:
    time: datetime
    origin: ImportOrigin
    receipts: list[Receipt]


class ImportHistory:
    """Every earlier import. One that was undone does not count, so that it can be run again."""

    def __init__(self, transaction: Transaction, vault: VaultPaths) -> None:
        root = transaction.tree.root
        wanted = (f"--grep=^Action: {ACTION}$", f"--grep=^{commits.UNDOES}: ")
        history = log.commits(root, *wanted, "HEAD", "--")
        undone = commits.undone(history)
        self.commits = [one for one in reversed(history) if one.action == ACTION and one.id not in undone]
        self.entries = transaction.query(lambda view: view.catalog.entries())
        # The files speak for themselves in a vault that was copied without its history.
        self.ids = {entry.id for entry in self.entries}.union(*(one.trailers("Id") for one in self.commits))
        self.batches = _merged([*_batches(self.commits)], [*_batches(_local_records(vault))])
        paths = (f"{tombstones.FOLDER}/{file.name}" for file in root.glob(f"{tombstones.FOLDER}/*"))
        self._purges = [
            tombstones.Tombstone.parse(path, transaction.tree.read(path) or b"") for path in paths
        ]

    def has(self, item_id: str) -> bool:
        return item_id in self.ids or self.was_purged(item_id)

    def was_purged(self, item_id: str) -> bool:
        return any(purge.marks("id", item_id) for purge in self._purges)


def trailers(origin: ImportOrigin, receipts: Iterable[Receipt]) -> tuple[str, ...]:
    lines = [f"Imported: {' '.join(receipt)}" for receipt in receipts]
    return (f"Folder: {' '.join(origin)}", *lines) if lines else ()


def keep_locally(vault: VaultPaths, origin: ImportOrigin, receipts: Iterable[Receipt]) -> None:
    if lines := trailers(origin, receipts):
        file = _local_file(vault)
        paragraph = "\n".join([str(int(now().timestamp())), *lines, "", ""])
        replace_file(file, (file.read_bytes() if file.exists() else b"") + paragraph.encode())


def _local_records(vault: VaultPaths) -> Iterator[Commit]:
    """Each paragraph is a time followed by trailers, which we read as a commit's."""
    file = _local_file(vault)
    for paragraph in file.read_bytes().decode(errors="replace").split("\n\n") if file.exists() else ():
        seconds, _, lines = paragraph.partition("\n")
        if seconds.isdecimal():
            yield Commit("", (), "", datetime.fromtimestamp(int(seconds), UTC), f"\n\n{lines}")


def _batches(imports: Iterable[Commit]) -> Iterator[PastImport]:
    for commit in imports:
        origin, rows = (commit.trailer("Folder") or "").split(), map(str.split, commit.trailers("Imported"))
        if len(origin) == len(ImportOrigin._fields):
            receipts = [Receipt(*row) for row in rows if len(row) == len(Receipt._fields)]
            yield PastImport(commit.time, ImportOrigin(*origin), receipts)


def _merged(committed: list[PastImport], local: list[PastImport]) -> list[PastImport]:
    """Order by time, except that commits keep their order whatever the machines' clocks said."""
    return [*heapq.merge(committed, local, key=lambda batch: batch.time)]


def _local_file(vault: VaultPaths) -> Path:
    return vault.imported_uncommitted
