"""Finds transcripts, and notices cheaply when none of them has changed."""

import heapq
import os
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from vault_memory.base.paths import agent_dir, claude_code_dir, codex_dir, from_variable, pi_dir

_SUFFIXES = (".jsonl", ".jsonl.zst")
_WATCHED_PATHS = 500
_TRUSTED_SECONDS = 5.0


class FileStat(NamedTuple):
    """A file or folder as it was seen. Paths are plain text, because a sweep makes thousands."""

    modified: int
    size: int
    path: str


@dataclass
class TranscriptScan:
    """One look at everything under some roots."""

    files: list[FileStat] = field(default_factory=list)  # newest first
    folders: list[FileStat] = field(default_factory=list)
    unreadable: int = 0
    _watched: list[FileStat] = field(default_factory=list)
    _began: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, roots: Iterable[Path]) -> "TranscriptScan":
        sweep = cls()
        waiting = [str(root) for root in roots]
        missing = [_look(root) for root in waiting if not Path(root).exists()]
        seen: set[tuple[int, int]] = set()
        while waiting:
            waiting += sweep._visit(waiting.pop(), seen)
        sweep.files.sort(reverse=True)
        sweep._watched = (
            missing + sweep.files[:_WATCHED_PATHS] + heapq.nlargest(_WATCHED_PATHS, sweep.folders)
        )
        return sweep

    def is_current(self) -> bool:
        """Spares a burst of searches from sweeping thousands of idle files for each one.

        A conversation under way is among the newest paths, and so is seen at once.
        """
        recent = time.monotonic() - self._began < _TRUSTED_SECONDS
        return recent and all(_look(found.path) == found for found in self._watched)

    def since(self, earlier: "TranscriptScan") -> "TranscriptScan":
        """This sweep without the files that are as they were."""
        same = set(earlier.files)
        return replace(self, files=[found for found in self.files if found not in same])

    def _visit(self, path: str, seen: set[tuple[int, int]]) -> list[str]:
        """Note one path, and give those inside it."""
        try:
            status = os.stat(path)  # noqa: PTH116
            identity = (status.st_dev, status.st_ino)
            if status.st_ino and identity in seen:  # links can form loops
                return []
            seen.add(identity)
            found = FileStat(status.st_mtime_ns, status.st_size, path)
            if stat.S_ISDIR(status.st_mode):
                self.folders.append(found)
                with os.scandir(path) as entries:
                    return [e.path for e in entries if e.name.endswith(_SUFFIXES) or e.is_dir()]
            if stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
                self.files.append(found)
        except FileNotFoundError:
            pass
        except OSError:
            self.unreadable += 1
        return []


def usual_folders() -> tuple[Path, ...]:
    """Where Selesai, Pi, Claude Code and Codex keep transcripts, whether or not they are installed."""
    selesai = agent_dir() / "sessions"
    pi = pi_dir() / "sessions"
    codex = codex_dir()
    folders = (
        selesai,
        from_variable("SELESAI_CODING_AGENT_SESSION_DIR", selesai),
        pi,
        from_variable("PI_CODING_AGENT_SESSION_DIR", pi),
        claude_code_dir() / "projects",
        codex / "sessions",
        codex / "archived_sessions",
    )
    return tuple(dict.fromkeys(folders))


def _look(path: str) -> FileStat:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return FileStat(0, 0, path)
    return FileStat(status.st_mtime_ns, status.st_size, path)
