"""Git's status, without looking at every file when change notification can say which to look at."""

from collections import deque
from contextlib import suppress

from vault_memory.git.repository import Repository, Status
from vault_memory.store import layout
from vault_memory.store.watcher import Watcher
from vault_memory.store.worktree import WorkTree

_MOST_PATHS = 50  # for one command line


class Changes:
    """Use it only while holding the index's lock."""

    def __init__(self, tree: WorkTree) -> None:
        self._tree = tree
        self._watcher = Watcher(tree.root)
        self._left: tuple[Status, tuple[int, ...]] | None = None

    def status(self, repository: Repository) -> Status:
        """While HEAD and the index are as we left them, a clean file that nobody has touched is clean."""
        left, self._left = self._left, None
        touched = self._touched()
        if left and touched is not None and left[1] == _index_state(repository):
            before = left[0]
            # With no path at all, git would look at everything.
            paths = {layout.SETTINGS, *touched, *before.staged, *before.unstaged, *before.ignored}
            if len(paths) <= _MOST_PATHS and not any(path.endswith(".gitignore") for path in touched):
                status = repository.status(*paths)
                if status.head == before.head:
                    return status
        return repository.status()

    def leave(self, repository: Repository, status: Status) -> None:
        """Note how a transaction ended."""
        self._left = status, _index_state(repository)

    def _touched(self) -> set[str] | None:
        try:
            touched = self._watcher.changes()
            if touched is None and self._watcher.restart():
                deque(self._tree.walk(self._watcher.follow), maxlen=0)
        except BaseException:
            self._watcher.stop()  # some folders may be unwatched
            raise
        return touched


def _index_state(repository: Repository) -> tuple[int, ...]:
    with suppress(FileNotFoundError):
        state = (repository.git_dir / "index").stat()
        return state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns
    return ()
