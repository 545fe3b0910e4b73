"""Swapping files in the work tree, in an order that also suits a disk that ignores case."""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from vault_memory.git.file_names import folded
from vault_memory.git.repository import Repository
from vault_memory.store.format import layout
from vault_memory.store.worktree import WorkTree

Content = bytes | Path
"""A file's bytes, or where they wait. Equal bytes give equal contents."""

_LARGE = 2**18


def spooled(repository: Repository, data: bytes | None) -> Content | None:
    """Use it only under the vault's write lock, whose next holder clears the spool."""
    if data is None or len(data) < _LARGE:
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


def clear_spool(repository: Repository) -> None:
    shutil.rmtree(repository.state.spool, ignore_errors=True)


@dataclass(frozen=True)
class FileSwap:
    """A file's bytes on disk now, and in the commit. None means that there is no file."""

    old: Content | None
    new: Content | None
    mode: str | None = None  # as git spells it; None keeps the file's permissions

    @property
    def is_edit(self) -> bool:
        return self.old != self.new or self.mode is not None


def put(tree: WorkTree, path: str, source: Path | None) -> None:
    """Rename `source` to `path`. With none, remove the file and the folders that this leaves empty."""
    place = locate(tree, path)
    if source:
        place.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # an earlier recovery has already put it back
            source.replace(place)
        return
    place.unlink(missing_ok=True)
    with suppress(OSError):  # the first folder that is not empty ends the tidying
        for folder in _folders(path):
            if folder not in layout.TOP_FOLDERS:
                (tree.root / folder).rmdir()


def on_disk(tree: WorkTree, path: str) -> bytes | None:
    """Give what git would store for a path: a file of any size, or where a link points."""
    place = locate(tree, path)
    if place.is_symlink():
        return os.readlink(os.fsencode(place))  # noqa: PTH115  (pathlib would tidy the target)
    try:
        return place.read_bytes() if place.is_file() else None
    except FileNotFoundError:
        return None  # for a moment, a FUSE disk remembers another spelling of a removed file


def clashing(paths: Collection[str], others: Collection[str]) -> list[str]:
    """Give the `paths` that cannot be on disk beside `others`: file against folder, or spelled alike."""
    if not paths or not others:
        return []
    files = {folded(other) for other in others}
    taken = files | {folder for file in files for folder in _folders(file)}
    return [p for p in paths if folded(p) in taken or not files.isdisjoint(_folders(folded(p)))]


def added_and_removed(changes: Mapping[str, FileSwap]) -> tuple[list[str], list[str]]:
    added = [path for path, change in changes.items() if change.new is not None]
    return added, [path for path, change in changes.items() if change.new is None]


def in_order(changes: Mapping[str, FileSwap]) -> list[str]:
    """Additions go first where they can, so that a moved entry is never in neither place."""
    added, removed = added_and_removed(changes)
    return [*dict.fromkeys([*clashing(removed, added), *added, *removed])]


def folders_above(paths: Collection[str]) -> set[str]:
    return {folder for path in paths for folder in _folders(path)}


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def locate(tree: WorkTree, path: str) -> Path:
    """Like `WorkTree.locate`, except that the last part may be a link, which is then the thing meant."""
    folder, _, name = path.rpartition("/")
    place = (tree.locate(folder) if folder else tree.root) / name
    return place if place.is_symlink() and name.lower() != ".git" else tree.locate(path)
