"""Pairing the files on one side of a merge with the files of the base, by `store.format.identity`."""

from typing import Protocol

from vault_memory.git.objects import EXECUTABLE, FILE, Blob, Tree
from vault_memory.store.format import identity, layout
from vault_memory.store.format.identity import Version


class Blobs(Protocol):
    """The object store from which a merge reads files, and to which it writes merged ones."""

    def read(self, blob: Blob) -> bytes: ...
    def store(self, data: bytes, mode: str = FILE) -> Blob: ...


def is_entry(path: str, blob: Blob) -> bool:
    return blob.mode in (FILE, EXECUTABLE) and layout.is_entry(path)


def version_of(path: str, blob: Blob, blobs: Blobs) -> Version:
    """Return a file of a tree, with its bytes only if it is an entry."""
    data = blobs.read(blob) if is_entry(path, blob) else None
    return Version(path, data, blob=blob.id, is_link=blob.mode not in (FILE, EXECUTABLE))


def follow(base: Tree, side: Tree, blobs: Blobs) -> tuple[dict[str, str | None], list[str]]:
    """Return the new path of each changed file of the base (None if deleted), and the added paths."""
    before = {path: blob for path, blob in base.items() if side.get(path) != blob}
    after = {path: blob for path, blob in side.items() if base.get(path) != blob}
    moves: dict[str, str] = {}
    if before and after:
        old, new = ([version_of(*file, blobs) for file in files.items()] for files in (before, after))
        moves = identity.follow(old, new, "certain")
    paired = set(moves.values())
    return {path: moves.get(path) for path in before}, [path for path in after if path not in paired]
