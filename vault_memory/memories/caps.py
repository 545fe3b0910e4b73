"""The core tier's caps, and making room under them."""

from collections.abc import Sequence
from typing import NoReturn

from vault_memory.config import Config
from vault_memory.entry import Entry
from vault_memory.errors import VaultError
from vault_memory.memories.results import Usage
from vault_memory.store.catalog import Catalog, Scope
from vault_memory.store.layout import Folder
from vault_memory.text import defused

_FULL_AFTER_MOVING = 0.7
_MOVED_LAST = ("correction", "preference")


def cap(folder: Folder, config: Config) -> tuple[int, str]:
    """Give a folder's cap, and the setting that it comes from."""
    return {
        "memory": (config.memory_char_limit, "memoryCharLimit"),
        "user": (config.user_char_limit, "userCharLimit"),
        "project": (config.project_char_limit, "projectCharLimit"),
        "failure": (2 * config.memory_char_limit, "memoryCharLimit"),
    }[folder.target]


def usage(catalog: Catalog, folder: Folder, config: Config) -> Usage:
    tallies = catalog.tallies(Scope.of(folder))
    chars = sum(tally.core_chars for tally in tallies)
    return Usage(chars, cap(folder, config)[0], sum(tally.core + tally.extended for tally in tallies))


def to_move(core: Sequence[Entry], adding: int, folder: Folder, config: Config) -> list[Entry]:
    """Choose which of `core`, given oldest first, leave for the extended tier so that an add fits."""
    limit, _ = cap(folder, config)
    chars = adding + sum(len(entry.text) for entry in core)
    strategy = config.memory_overflow_strategy
    if chars <= limit:
        return []

    movable = [] if strategy == "reject" or folder.target == "user" else [e for e in core if not e.pinned]
    goal = limit
    if strategy == "auto-consolidate":
        movable.sort(key=lambda entry: entry.category in _MOVED_LAST)
        goal = int(limit * _FULL_AFTER_MOVING)
    moved = []
    for entry in movable:
        if chars <= goal:
            break
        moved.append(entry)
        chars -= len(entry.text)
    if chars > limit:
        refuse(core, adding, folder, config)
    return moved


def refuse(core: Sequence[Entry], growth: int, folder: Folder, config: Config) -> NoReturn:
    limit, setting = cap(folder, config)
    now = Usage(sum(len(entry.text) for entry in core), limit, len(core))
    raise VaultError(
        f"The core tier of {folder.path}/ is at {now} and has no room for {growth:,} more, so nothing was "
        f"saved. Use the extended tier, which is unlimited; shorten or remove an entry; or raise {setting}.",
        target=folder.target,
        usage=str(now),
        entry_count=len(core),
        entries=[defused(entry.text) for entry in core],
    )
