"""Search over past conversations. `archive_of` is the way in, and loads the rest on first use."""

from __future__ import annotations

from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from vault_memory.base.errors import VaultError
from vault_memory.conversations.transcripts.noise import TASK_MARKER

if TYPE_CHECKING:
    from vault_memory.conversations.archive import Archive
    from vault_memory.store import Store

__all__ = ["TASK_MARKER", "archive_of", "backfill"]

_BACKFILL_SECONDS = 30.0


@lru_cache(maxsize=8)
def archive_of(store: Store) -> Archive:
    """A store keeps its archive, which remembers the transcripts that it has caught up with."""
    from vault_memory.conversations.archive import Archive
    from vault_memory.conversations.privacy import Policy

    def policy() -> Policy:
        config = store.config
        exclusions = None if config.unreadable else config.session_exclude
        return Policy(cache(partial(_project_of, store)), exclusions, store.guard.allowed)

    return Archive(store.home.conversations, policy)


def backfill(store: Store) -> None:
    """Index the newest transcripts for a while, as a server starts."""
    with suppress(VaultError, OSError):  # the next search meets the same trouble, and has someone to tell
        if store.config.session_search_variant == "legacy":
            store.vault.create()
            archive_of(store).index(seconds=_BACKFILL_SECONDS)


def _project_of(store: Store, cwd: str) -> str | None:
    """A transcript may come from another machine, or from a folder that is gone."""
    from vault_memory.store import projects

    if Path(cwd).is_absolute():
        with suppress(OSError, RuntimeError, VaultError):
            project = projects.at(store, Path(cwd))
            return project.name if project else None
    return PureWindowsPath(cwd).name or None
