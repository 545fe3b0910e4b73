"""Packing the repository's objects, in a process of its own so that no write waits for it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_memory.base import background
from vault_memory.base.paths import VaultPaths
from vault_memory.base.process import locked
from vault_memory.git.blobs import STREAM_ATTACHMENTS
from vault_memory.git.repository import Repository

FLUSH_FULLY = "core.fsyncMethod=fsync"
"""For a git that deletes what it has packed. On macOS it would leave the pack in the drive's cache."""

# Objects spread evenly over 256 folders, so two of them tell the total: here about 3,000.
_SAMPLE = ("17", "42")
_CROWDED = 24


def start_if_due(repository: Repository, vault: VaultPaths) -> None:
    objects = repository.git_dir / "objects"
    with suppress(OSError):
        if sum(1 for folder in _SAMPLE for _ in (objects / folder).glob("*")) > _CROWDED:
            background.start("repack", vault, unless_locked=repository.state.repack_lock)


@contextmanager
def paused(repository: Repository, timeout: float = 600) -> Iterator[int]:
    """Keep housekeeping from running. Whoever deletes objects needs this, or a new pack could keep them."""
    with locked(repository.state.repack_lock, timeout) as lock:
        yield lock


def pack(work_tree: Path) -> None:
    """Gather loose objects and small packs. It drops nothing and locks no ref, so writes carry on."""
    with paused(Repository(work_tree), timeout=0) as lock:
        options = ("-d", "-q", "--geometric=2", "--threads=1")
        Repository(work_tree, lock).run("repack", *options, settings=[FLUSH_FULLY, STREAM_ATTACHMENTS])
