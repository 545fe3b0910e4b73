"""Pairing the files on one side of a merge with the files of the base.

Git pairs files by similarity, which confuses small entries, so only their identity is used here.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Protocol

from vault_memory.git.file_names import folded
from vault_memory.git.objects import EXECUTABLE, FILE, Blob, Tree
from vault_memory.history.versions import path_id
from vault_memory.store.format import layout
from vault_memory.store.format.metadata import Metadata
from vault_memory.sync.merge.files import parsed


class Blobs(Protocol):
    """The object store from which a merge reads files, and to which it writes merged ones."""

    def load(self, blobs: Iterable[Blob]) -> None: ...
    def read(self, blob: Blob) -> bytes: ...
    def store(self, data: bytes, mode: str = FILE) -> Blob: ...


def is_entry(path: str, blob: Blob) -> bool:
    return blob.mode in (FILE, EXECUTABLE) and layout.is_entry(path)


def stated_id(data: bytes) -> str | None:
    document = parsed(data)
    return Metadata("", document).text("id") if document else None


def differ_in_id(path: str, one: Blob, other: Blob, blobs: Blobs) -> bool:
    """Return whether two versions of a path are different entries. Broken front matter is no evidence."""
    versions = [blobs.read(blob) for blob in (one, other) if is_entry(path, blob)]
    return len({stated_id(data) or path_id(path) for data in versions if parsed(data)}) == 2


def follow(base: Tree, side: Tree, blobs: Blobs) -> tuple[dict[str, str | None], list[str]]:
    """Return the new path of each changed file of the base (None if deleted), and the added paths."""
    before = {path: blob for path, blob in base.items() if side.get(path) != blob}
    after = {path: blob for path, blob in side.items() if base.get(path) != blob}
    new_paths: dict[str, str | None] = dict.fromkeys(before)
    if not before or not after:
        return new_paths, [*after]
    blobs.load(blob for files in (before, after) for path, blob in files.items() if is_entry(path, blob))
    ids = {
        blob: stated_id(blobs.read(blob))
        for files in (before, after)
        for path, blob in files.items()
        if is_entry(path, blob)
    }

    def pair_by(key: Callable[[str, Blob], Hashable]) -> None:
        """Pair the files that share a key with each other and with no third."""
        olds, news = _grouped(before, key), _grouped(after, key)
        for shared in olds.keys() & news.keys() - {None}:
            if len(olds[shared]) == len(news[shared]) == 1:
                new_paths[olds[shared][0]] = news[shared][0]
                del before[olds[shared][0]], after[news[shared][0]]

    def identity(path: str, blob: Blob) -> str | None:
        return (ids[blob] or path_id(path)) if is_entry(path, blob) else None

    # The strongest evidence comes first. Content ranks above a path, since two files may swap names.
    pair_by(lambda path, blob: (path, ids[blob]) if ids.get(blob) else None)
    pair_by(lambda path, blob: (_name(path), blob.id) if is_entry(path, blob) else None)
    pair_by(lambda path, blob: blob.id if is_entry(path, blob) else None)
    pair_by(lambda path, blob: (_name(path), ids[blob]) if ids.get(blob) else None)
    pair_by(identity)
    pair_by(lambda path, blob: None if ids.get(blob) or (path in base and path in side) else folded(path))
    for path in before.keys() & after.keys():
        if not differ_in_id(path, before[path], after[path], blobs):
            new_paths[path] = path
            del after[path]
    return new_paths, [*after]


def _grouped(files: Tree, key: Callable[[str, Blob], Hashable]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for path, blob in files.items():
        groups[key(path, blob)].append(path)
    return groups


def _name(path: str) -> str:
    return path.rpartition("/")[2]
