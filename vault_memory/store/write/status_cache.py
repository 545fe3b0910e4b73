"""Git's status, without looking at every file when change notification can say which to look at."""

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


class _Left(NamedTuple):
    status: Status
    git_state: tuple[object, ...]
    committed: Mapping[str, str | None]


class StatusCache:
    """Use it only while holding the index's lock."""

    def __init__(self, tree: WorkTree) -> None:
        self._tree = tree
        self._watcher = Watcher(tree.root)
        self._left: _Left | None = None

    def status(self, repository: Repository) -> Status:
        """While HEAD and the index are as we left them, a clean file that nobody has touched is clean."""
        left, self._left = self._left, None
        touched = self._touched()
        if left and touched is not None and left.git_state == _git_state(repository):
            before = left.status
            touched = {path for path in touched if not self._is_as_committed(path, left.committed)}
            paths = {*touched, *before.staged, *before.unstaged, *before.ignored}
            if not paths and repository.head_on_disk() == before.head:
                return before
            if len(paths) < MAX_PATHS and not any(path.endswith(".gitignore") for path in touched):
                # With no path at all, git would look at everything.
                status = repository.status(layout.SETTINGS, *paths)
                if status.head == before.head:
                    return status
        return repository.status()

    def leave(self, repository: Repository, status: Status, committed: Mapping[str, str | None]) -> None:
        """Note how a transaction ended, and the digests of the files that it committed."""
        self._left = _Left(status, _git_state(repository), committed)

    def _is_as_committed(self, path: str, committed: Mapping[str, str | None]) -> bool:
        """Our own writes raise events too."""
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
