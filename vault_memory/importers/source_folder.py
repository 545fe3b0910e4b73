"""Reading another tool's folder, and reporting whatever cannot be read instead of stopping."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from vault_memory.base import limits
from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import expanded
from vault_memory.base.text import WINDOWS_1252, NotTextError, encoding_of
from vault_memory.importers.items import ImportBatch
from vault_memory.store.worktree import is_editor_junk

NOT_TEXT = "its encoding cannot be read; save this file as UTF-8"

# These return False where pathlib would raise, which is when a parent folder cannot be entered.
is_file, is_folder = os.path.isfile, os.path.isdir


def folder(given: Path) -> Path:
    """Resolve the folder that someone named, or raise if it cannot be read."""
    path = expanded(given).resolve()
    if not path.is_dir():
        fault = "is not a folder" if path.exists() else "does not exist"
        raise VaultError(f"{path} {fault}. Name the folder to import.")
    if not os.access(path, os.R_OK | os.X_OK):
        raise VaultError(f"{path} cannot be read. Check its permissions.")
    return path


def saved(path: Path) -> datetime:
    """Return when a file was last written. Archives and reproducible builds reset that to 1970."""
    seconds = int(path.stat().st_mtime)
    return datetime.fromtimestamp(seconds, UTC) if 10**8 < seconds <= now().timestamp() else now()


def contents(path: Path, limit: int) -> bytes:
    """Read a file, or raise a `VaultError` that says why it has to be skipped."""
    try:
        if not path.is_file():
            raise VaultError("it is not a regular file")
        if path.stat().st_size > limit:
            raise VaultError(f"it is over {limit:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise VaultError(f"it cannot be read: {error.strerror}") from error


@dataclass(frozen=True)
class SourceFolder:
    root: Path
    batch: ImportBatch  # collects the skipped files

    def label(self, path: Path) -> str:
        shown = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        return os.fsencode(shown.as_posix()).decode(errors="replace")

    def skip(self, path: Path, reason: str) -> None:
        self.batch.skip(self.label(path), reason)

    def read(self, path: Path, limit: int = limits.FILE_BYTES) -> bytes | None:
        """Return a file's bytes, or None if it is missing or had to be skipped."""
        try:
            return contents(path, limit)
        except VaultError as error:
            if os.path.lexists(path) or isinstance(error.__cause__, PermissionError):
                self.skip(path, str(error))
        return None

    def read_text(self, path: Path) -> bytes | None:
        """Like `read`, but also skip a file that cannot be decoded."""
        data = self.read(path)
        try:
            if encoding_of(data or b"") == WINDOWS_1252:
                self.batch.windows_1252.add(self.label(path))
        except NotTextError:
            self.skip(path, NOT_TEXT)
            return None
        return data

    def children(self, parent: Path) -> list[Path]:
        try:
            return sorted(parent.iterdir())
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.skip(parent, f"it cannot be read: {error.strerror}")
            return []

    def files(self, top: Path, *, but: tuple[Path, ...] = ()) -> Iterator[Path]:
        """Yield every file below a folder. Links are not followed, since they can lead to anything."""
        waiting = [top]
        while waiting:
            for path in self.children(waiting.pop()):
                if is_editor_junk(path.name):
                    self.skip(path, "it is hidden, a backup or a cache")
                elif os.path.islink(path):  # noqa: PTH114
                    self.skip(path, "links are not followed")
                elif path in but:
                    self.skip(path, "it is vault-memory's own folder")
                elif is_folder(path):
                    waiting.append(path)
                else:
                    yield path
