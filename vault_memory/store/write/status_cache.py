"""Git's status, limited to the files that change notification has reported, when it is available."""

import os
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from vault_memory.base.errors import VaultError
from vault_memory.git.repository import MAX_PATHS, Repository, Status
from vault_memory.store.format import layout
from vault_memory.store.watcher import Watcher
from vault_memory.store.worktree import WorkTree
from vault_memory.store.write.swaps import digest


class _Snapshot(NamedTuple):
    status: Status
    git_state: tuple[object, ...]
    committed: Mapping[str, str | None]


class StatusCache:
    """The status at the end of the last transaction. Use it only while holding git's index lock."""

    def __init__(self, tree: WorkTree) -> None:
        self._tree = tree
        self._watcher = Watcher(tree.root)
        self._last: _Snapshot | None = None

    def status(self, repository: Repository) -> Status:
        """Return the status. While HEAD and the index are unchanged, an untouched clean file stays clean."""
        last, self._last = self._last, None
        touched = self._touched()
        if last and touched is not None and last.git_state == _git_state(repository):
            before = last.status
            touched = {path for path in touched if not self._is_as_committed(path, last.committed)}
            paths = {*touched, *before.staged, *before.unstaged, *before.ignored}
            if not paths and repository.head_on_disk() == before.head:
                return before
            if len(paths) < MAX_PATHS and not any(path.endswith(".gitignore") for path in touched):
                # With no path at all, git would look at everything.
                status = repository.status(layout.SETTINGS, *paths)
                if status.head == before.head:
                    return status
        return repository.status()

    def save(self, repository: Repository, status: Status, committed: Mapping[str, str | None]) -> None:
        """Remember how a transaction ended, and the digests of the files that it committed."""
        self._last = _Snapshot(status, _git_state(repository), committed)

    def _is_as_committed(self, path: str, committed: Mapping[str, str | None]) -> bool:
        """Return whether a file still has the bytes that we committed, since our writes raise events too."""
        with suppress(OSError, VaultError):
            if path in committed and layout.is_entry(path) and not os.access(self._tree.root / path, os.X_OK):
                return digest(self._tree.read(path)) == committed[path]
        return False

    def _touched(self) -> set[str] | None:
        try:
            touched = self._watcher.changes()
            if touched is None and self._watcher.restart():
                deque(self._tree.walk(self._watcher.watch), maxlen=0)
        except BaseException:
            self._watcher.stop()  # some folders may be unwatched
            raise
        return touched


def _git_state(repository: Repository) -> tuple[object, ...]:
    with suppress(FileNotFoundError):
        index = (repository.git_dir / "index").stat()
        branch = (repository.git_dir / "HEAD").read_bytes()
        return branch, index.st_ino, index.st_size, index.st_mtime_ns, index.st_ctime_ns
    return ()
