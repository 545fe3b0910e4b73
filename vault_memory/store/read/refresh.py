"""Updating the catalog from the files on disk."""

import os
import stat
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from vault_memory.base.errors import VaultError
from vault_memory.base.hashing import fingerprint
from vault_memory.base.progress import Progress
from vault_memory.git.direct import blob_id, first_commits, object_format
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.format.entry import Problem
from vault_memory.store.format.loader import Loaded, load
from vault_memory.store.read.catalog import Catalog
from vault_memory.store.worktree import WorkTree

_SECOND = 10**9
_ZEROS = bytes(32)


@dataclass(frozen=True)
class _Undated:
    """An entry or a skill that states no dates, waiting for history to supply them."""

    signature: int | None
    digest: int
    blob: str
    loaded: Loaded


@dataclass(frozen=True)
class CatalogRefresh:
    tree: WorkTree
    catalog: Catalog
    guard: Guard
    progress: Progress

    def everything(self, on_folder: Callable[[str], None] | None = None) -> None:
        """Compare every file's size and times with the catalog, and load those that changed."""
        known = self.catalog.signatures()
        changed = {
            path: status
            for path, status in self.tree.walk(on_folder)
            if known.pop(path.encode(errors="surrogateescape"), None) != _signature(status)
        }
        self._apply(changed, [os.fsdecode(path) for path in known])

    def only(self, paths: Collection[str]) -> None:
        changed = {}
        for path in paths:
            with suppress(OSError):  # also a name that this disk cannot hold
                changed[path] = (self.tree.root / path).lstat()
        self._apply(changed, [path for path in paths if path not in changed])

    @cached_property
    def _object_format(self) -> str:
        return object_format(self.tree.root)

    def _apply(self, changed: dict[str, os.stat_result], gone: list[str]) -> None:
        undated = {}
        for path, status in self.progress(changed.items(), "Reading files"):
            if pending := self._read(path, status):
                undated[path] = pending
        if undated:
            self._date_from_history(undated)
        for path in gone:
            self.catalog.remove(path)
        self.catalog.commit()

    def _read(self, path: str, status: os.stat_result) -> _Undated | None:
        signature = _signature(status) if _is_stable(status) else None
        if unopened := self._load_unopened(path, status):
            self.catalog.put(path, signature, 0, unopened)
            return None
        try:
            data = self.tree.read(path)
        except (OSError, VaultError) as error:
            cause = f"{error.strerror}. Check its permissions." if isinstance(error, OSError) else str(error)
            self.catalog.put(path, None, 0, self._problem(path, "unreadable", cause))
            return None
        if data is None:
            self.catalog.remove(path)
            return None

        digest = fingerprint(data)
        if self.catalog.update_signature(path, signature, digest):
            return None
        saved = datetime.fromtimestamp(int(max(0, min(status.st_mtime, time.time()))), UTC)
        loaded = load(path, data, self.guard, (saved, saved))
        if not loaded.dated:
            return _Undated(signature, digest, blob_id(data, self._object_format), loaded)
        self.catalog.put(path, signature, digest, loaded)
        return None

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
        with suppress(OSError), (self.tree.root / path).open("rb") as file:
            return file.read(len(_ZEROS)) == _ZEROS
        return False

    def _problem(self, path: str, rule: str, message: str) -> Loaded:
        return Loaded((Problem(self.guard.safe_name(path), 1, rule, self.guard.safe_name(message)),))

    def _date_from_history(self, undated: dict[str, _Undated]) -> None:
        """Take `created` from a path's first commit, and `updated` from the first commit of its bytes."""
        first = first_commits(self.tree.root, {path: pending.blob for path, pending in undated.items()})
        for path, pending in undated.items():
            entry, skill = pending.loaded.entry, pending.loaded.skill
            item = entry or skill
            assert item
            updated = min(item.updated, first.get(pending.blob, item.updated))
            created = min(updated, first.get(path, updated))
            loaded = replace(
                pending.loaded,
                entry=replace(entry, created=created, updated=updated) if entry else None,
                skill=replace(skill, created=created, updated=updated) if skill else None,
            )
            self.catalog.put(path, pending.signature, pending.digest, loaded)


def _signature(status: os.stat_result) -> int:
    # The change time catches an edit that keeps the size and puts the modification time back.
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _is_stable(status: os.stat_result) -> bool:
    """Return whether another write would change the signature. Within one clock tick it may not."""
    tick = _SECOND // 20 if status.st_ctime_ns % (_SECOND // 100) else 2 * _SECOND
    return abs(time.time_ns() - status.st_ctime_ns) > tick
