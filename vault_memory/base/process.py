"""A lock between processes that the operating system releases when its holder dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vault_memory.base.errors import VaultError


class BusyError(VaultError):
    """Another process kept the lock for longer than we would wait."""


@contextmanager
def locked(path: Path, timeout: float) -> Iterator[int]:
    """Hold the lock at `path`, and give its file descriptor.

    A child process that inherits the descriptor keeps the lock alive if we are killed, so the
    next holder never runs beside an orphaned git. Lock libraries don't expose it.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + timeout
        while not _acquire(descriptor):
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"Another vault-memory process has held {path} for over {timeout:g} seconds. "
                    "Wait for it or stop it, then try again."
                )
            time.sleep(0.005)
        try:
            yield descriptor
        finally:
            _release(descriptor)
    finally:
        os.close(descriptor)


if sys.platform == "win32":
    import msvcrt

    def _acquire(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    def _release(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _acquire(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _release(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
