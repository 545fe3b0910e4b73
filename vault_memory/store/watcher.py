"""Change notification, so that a long-lived process need not look at every file before a search.

The kernel queues an event before the write that caused it returns. Draining the queue just before a
search therefore sees every finished edit. Whenever that promise is in doubt, the answer is to sweep.
"""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_memory.store.format import layout

# On network and shared-folder file systems, another machine's edits raise no event.
_LOCAL = {"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
# An edit through a hard link raises none either, so trust runs out.
_TRUST_SECONDS = 60.0


class Watcher:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._inotify: Any = None
        self._folders: dict[int, str] = {}
        self._sweeps = 0
        self._identity: tuple[int, ...] = ()
        self._expires = 0.0

    def changes(self) -> set[str] | None:
        """Take the paths that changed since the last look, or None if only a sweep can tell."""
        if not self._inotify or time.monotonic() > self._expires or self._identity != self._identify():
            return None
        from inotify_simple import flags

        unsure = flags.ISDIR | flags.Q_OVERFLOW | flags.IGNORED | flags.UNMOUNT
        events = self._inotify.read(timeout=0)
        if any(event.mask & unsure for event in events):
            return None
        paths = {self._folders[event.wd] + event.name for event in events}
        return None if layout.IGNORE in paths else paths

    def restart(self) -> bool:
        """Get ready for a sweep, which must `watch` each folder before listing it. Say if it will count."""
        self.stop()
        self._sweeps += 1
        # A command that looks once has no use for events.
        if self._sweeps > 1 and sys.platform == "linux":
            with suppress(OSError):  # such as the user's limit on inotify instances
                if _file_system(self._root) in _LOCAL:
                    from inotify_simple import INotify

                    self._identity = self._identify()
                    self._inotify = INotify()
                    self._expires = time.monotonic() + _TRUST_SECONDS
        return self._inotify is not None

    def watch(self, prefix: str) -> None:
        if self._inotify:
            from inotify_simple import flags as f

            mask = f.MODIFY | f.ATTRIB | f.CLOSE_WRITE | f.CREATE | f.DELETE | f.MOVED_FROM | f.MOVED_TO
            try:
                self._folders[self._inotify.add_watch(self._root / prefix, mask)] = prefix
            except OSError:
                self.stop()

    def stop(self) -> None:
        """Trust nothing until the next sweep."""
        if self._inotify:
            self._inotify.close()
        self._inotify, self._folders = None, {}

    __del__ = stop

    def _identify(self) -> tuple[int, ...]:
        """This changes if the vault is swapped for another, or if a fork now shares our queue."""
        with suppress(OSError):
            status = self._root.stat()
            return os.getpid(), status.st_dev, status.st_ino
        return ()


def _file_system(folder: Path) -> str | None:
    folder = folder.resolve()
    mounts = {}
    for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines():
        _, point, kind, *_ = line.split(" ")
        mounts[re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), point)] = kind
    return next((mounts[str(place)] for place in (folder, *folder.parents) if str(place) in mounts), None)
