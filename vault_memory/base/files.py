"""Writing files so that a crash or a power cut leaves the old bytes or the new, never a part."""

import errno
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

# Some network and shared-folder file systems cannot sync a folder, and Windows cannot open one.
_CANNOT_SYNC = {errno.EINVAL, errno.ENOTSUP, errno.EACCES, errno.EBADF}


def flush(paths: Iterable[str | Path]) -> None:
    """Wait until the disk has these files and folders, which are on one disk. Missing ones are skipped.

    Flushing a file saves its bytes. Its name, or its removal, is saved by flushing its folder.
    """
    flushed = [path for path in dict.fromkeys(paths) if _fsync(path)]
    if flushed:
        _empty_drive_cache(flushed[-1])


def make_folder(folder: Path) -> None:
    """Make a folder and any missing parents, readable by their owner only, and flush their names."""
    if missing := [*takewhile(lambda place: not place.is_dir(), (folder, *folder.parents))]:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        flush(place.parent for place in missing)


def write_durably(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Write `path` and wait until the disk has its bytes."""
    make_folder(path.parent)
    with path.open("wb") as file:
        path.chmod(mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Swap the contents of `path` in one durable step. If it is a link, its target is written."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        write_durably(draft, data, mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush([path.parent])


def _fsync(path: str | Path) -> bool:
    try:
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY | os.O_NONBLOCK)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
        return False
    return True


def _empty_drive_cache(path: str | Path) -> None:
    """On macOS, fsync stops at the drive's cache. One F_FULLFSYNC then saves all that is in it."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # network file systems don't have it
            descriptor = os.open(path, os.O_RDONLY)
            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            finally:
                os.close(descriptor)
