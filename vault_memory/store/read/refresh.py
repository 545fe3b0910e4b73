"""Updating the catalog from the files on disk."""

import os
import stat
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from vault_memory.base.errors import VaultError
from vault_memory.base.hashing import fingerprint
from vault_memory.base.progress import Progress
from vault_memory.git.direct import blob_id, first_commits, object_format
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.format.entry import Entry, Problem
from vault_memory.store.format.loader import Loaded, load
from vault_memory.store.read.catalog import Catalog
from vault_memory.store.worktree import WorkTree

_SECOND = 10**9
_ZEROS = bytes(32)


class CatalogRefresh:
    """One update of the catalog."""

    def __init__(self, tree: WorkTree, catalog: Catalog, guard: Guard, progress: Progress) -> None:
        self._tree, self._catalog, self._guard, self._progress = tree, catalog, guard, progress
        # The files that state no dates wait here until one pass over history supplies them.
        self._undated: dict[str, tuple[int | None, int, Loaded]] = {}
        self._undated_blobs: dict[str, str] = {}

    def everything(self, on_folder: Callable[[str], None] | None = None) -> None:
        """Compare every file's size and times with the catalog, and load those that changed."""
        known = self._catalog.signatures()
        changed = {
            path: status
            for path, status in self._tree.walk(on_folder)
            if known.pop(path.encode(errors="surrogateescape"), None) != _signature(status)
        }
        self._apply(changed, [os.fsdecode(path) for path in known])

    def only(self, paths: Collection[str]) -> None:
        changed = {}
        for path in paths:
            with suppress(OSError):  # also a name that this disk cannot hold
                changed[path] = (self._tree.root / path).lstat()
        self._apply(changed, [path for path in paths if path not in changed])

    @cached_property
    def _object_format(self) -> str:
        return object_format(self._tree.root)

    def _apply(self, changed: dict[str, os.stat_result], gone: list[str]) -> None:
        for path, status in self._progress(changed.items(), "Reading files"):
            self._read(path, status)
        if self._undated:
            self._date_from_history()
        for path in gone:
            self._catalog.remove(path)
        self._catalog.commit()

    def _read(self, path: str, status: os.stat_result) -> None:
        signature = _signature(status) if _is_stable(status) else None
        if unopened := self._load_unopened(path, status):
            self._catalog.put(path, signature, 0, unopened)
            return
        try:
            data = self._tree.read(path)
        except (OSError, VaultError) as error:
            cause = f"{error.strerror}. Check its permissions." if isinstance(error, OSError) else str(error)
            self._catalog.put(path, None, 0, self._problem(path, "unreadable", cause))
            return
        if data is None:
            self._catalog.remove(path)
        elif not self._catalog.update_signature(path, signature, digest := fingerprint(data)):
            saved = datetime.fromtimestamp(int(max(0, min(status.st_mtime, time.time()))), UTC)
            loaded = load(path, data, self._guard, (saved, saved))
            if loaded.dated:
                self._catalog.put(path, signature, digest, loaded)
            else:
                self._undated[path] = signature, digest, loaded
                self._undated_blobs[path] = blob_id(data, self._object_format)

    def _load_unopened(self, path: str, status: os.stat_result) -> Loaded | None:
        """Return the result for a file that need not be read, or None for any other."""
        if stat.S_ISLNK(status.st_mode):
            return self._problem(path, "link", "links are not followed. Put the real file or folder here.")
        if path.endswith("/"):
            return self._problem(path, "unreadable", "the folder cannot be read. Check its permissions.")
        if path != path.encode(errors="replace").decode():
            return self._problem(path, "name", "the name is not UTF-8. Rename the file.")
        if layout.is_attachment(path):
            return None if self._starts_with_zeros(path, status) else Loaded()
        if layout.is_committable(path):
            return None
        if layout.place_of(path) and (path.lower().endswith(".txt") or "." not in path):
            return self._problem(path, "not-markdown", "only .md files are read. Rename it.")
        return Loaded()

    def _starts_with_zeros(self, path: str, status: os.stat_result) -> bool:
        """Return whether a crash may have zeroed an attachment, which is the only reason to read one."""
        if not stat.S_ISREG(status.st_mode):
            return False
        with suppress(OSError), (self._tree.root / path).open("rb") as file:
            return file.read(len(_ZEROS)) == _ZEROS
        return False

    def _problem(self, path: str, rule: str, message: str) -> Loaded:
        return Loaded((Problem(self._guard.safe_name(path), 1, rule, self._guard.safe_name(message)),))

    def _date_from_history(self) -> None:
        """Take `created` from a path's first commit, and `updated` from the first commit of its bytes."""
        first = first_commits(self._tree.root, self._undated_blobs)
        for path, (signature, digest, loaded) in self._undated.items():
            item = loaded.entry or loaded.skill
            assert item
            updated = min(item.updated, first.get(self._undated_blobs[path], item.updated))
            item = replace(item, created=min(updated, first.get(path, updated)), updated=updated)
            dated = replace(loaded, entry=item) if isinstance(item, Entry) else replace(loaded, skill=item)
            self._catalog.put(path, signature, digest, dated)


def _signature(status: os.stat_result) -> int:
    # The change time catches an edit that keeps the size and puts the modification time back.
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _is_stable(status: os.stat_result) -> bool:
    """Return whether another write would change the signature. Within one clock tick it may not."""
    tick = _SECOND // 20 if status.st_ctime_ns % (_SECOND // 100) else 2 * _SECOND
    return abs(time.time_ns() - status.st_ctime_ns) > tick
