"""The changes to files in a transaction, and swapping them in, even on a disk that ignores case.

Large files wait on disk, in the spool, so that memory does not grow with their number.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from vault_memory.base.files import remove, rename
from vault_memory.git.file_names import folded
from vault_memory.git.repository import Repository
from vault_memory.store.format.layout import TOP_FOLDERS, folders_above
from vault_memory.store.worktree import WorkTree

Content = bytes | Path
"""A file's bytes, or for a large file their place in the spool. Equal bytes give equal values."""

_SPOOL_FROM_BYTES = 2**18


def spooled(repository: Repository, data: bytes | None) -> Content | None:
    """Move `data` to the spool if it is large. Hold the write lock, whose next holder clears the spool."""
    if data is None or len(data) < _SPOOL_FROM_BYTES:
        return data
    file = repository.state.spool / sha256(data).hexdigest()
    if not file.exists():
        file.parent.mkdir(mode=0o700, exist_ok=True)
        draft = file.with_suffix(".draft")
        draft.write_bytes(data)
        draft.replace(file)
    return file


def bytes_of(content: Content | None) -> bytes | None:
    return content.read_bytes() if isinstance(content, Path) else content


def digest(content: Content | None) -> str | None:
    if content is None:
        return None
    return content.name if isinstance(content, Path) else sha256(content).hexdigest()


@dataclass(frozen=True)
class FileSwap:
    """A file's bytes on disk now, and in the commit. None means that there is no file."""

    old: Content | None
    new: Content | None
    mode: str | None = None  # as git writes it; None keeps the file's permissions

    @property
    def is_edit(self) -> bool:
        return self.old != self.new or self.mode is not None


def put(tree: WorkTree, path: str, source: Path | None) -> None:
    """Rename `source` to `path`. With none, remove the file and the folders that this leaves empty."""
    place = locate(tree, path)
    if source:
        place.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # an earlier recovery has already put it back
            rename(source, place)
        return
    remove(place)
    with suppress(OSError):  # stop at the first folder that is not empty
        for folder in folders_above(path):
            if folder not in TOP_FOLDERS:
                (tree.root / folder).rmdir()


def on_disk(tree: WorkTree, path: str) -> bytes | None:
    """Return what git would store for a path: a file of any size, or the target of a link."""
    place = locate(tree, path)
    if place.is_symlink():
        return os.readlink(os.fsencode(place))  # noqa: PTH115  (pathlib would tidy the target)
    try:
        return place.read_bytes() if place.is_file() else None
    except FileNotFoundError:
        return None  # a FUSE disk briefly lists a removed file under another case


def clashing(paths: Collection[str], others: Collection[str]) -> list[str]:
    """Return the `paths` that clash with `others`: a file with a folder, or names equal but for case."""
    if not paths or not others:
        return []
    files = {folded(other) for other in others}
    taken = files.union(folders_above(*files))
    return [p for p in paths if folded(p) in taken or not files.isdisjoint(folders_above(folded(p)))]


def added_and_removed(changes: Mapping[str, FileSwap]) -> tuple[list[str], list[str]]:
    added = [path for path, change in changes.items() if change.new is not None]
    return added, [path for path, change in changes.items() if change.new is None]


def in_order(changes: Mapping[str, FileSwap]) -> list[str]:
    """Return the paths with additions first where possible, so that a moved entry is never absent."""
    added, removed = added_and_removed(changes)
    return [*dict.fromkeys([*clashing(removed, added), *added, *removed])]


def locate(tree: WorkTree, path: str) -> Path:
    """Do what `WorkTree.locate` does, except that the last part of the path may be a link."""
    folder, _, name = path.rpartition("/")
    place = (tree.locate(folder) if folder else tree.root) / name
    return place if place.is_symlink() and name.lower() != ".git" else tree.locate(path)
