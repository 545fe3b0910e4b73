"""The operations on entries: reading and writing them, committing hand edits, and rebuilding the index.

The modules that write are imported on first use, to keep a search quick to start.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.api.client import Client
from vault_memory.api.dialog import Dialog
from vault_memory.api.entry_results import (
    CommittedEdits,
    EntryChange,
    EntryList,
    EntrySearch,
    ListPage,
    Reindexed,
    TextPage,
)
from vault_memory.api.render import entries as render
from vault_memory.base import hints
from vault_memory.base.errors import VaultError, explaining_os_errors
from vault_memory.base.text import plural, printable
from vault_memory.memory.entries import excerpt, read
from vault_memory.memory.entries.lookup import EntrySelector
from vault_memory.memory.entries.read import is_elsewhere
from vault_memory.memory.entries.results import Written
from vault_memory.search.language.highlight import highlights
from vault_memory.store import Store, projects
from vault_memory.store.format.entry import CATEGORIES, TARGETS, TIERS, Entry
from vault_memory.store.read.catalog import Scope
from vault_memory.store.read.reader import View

if TYPE_CHECKING:
    from vault_memory.memory.entries.hand_edits import Committed

# What front ends need in order to name and to show entries.
__all__ = [
    "CATEGORIES",
    "TARGETS",
    "TIERS",
    "CommittedEdits",
    "Entry",
    "EntryChange",
    "EntrySelector",
    "excerpt",
    "highlights",
    "is_elsewhere",
]

_FILES_SHOWN = 20
_NOT_DELETED = (
    "Nothing was deleted. To delete them, add --yes. `vault-memory doctor --restore` brings them back."
)


@dataclass(frozen=True, kw_only=True)
class EntryFilter:
    """Narrows a search or a list. By default, every project is included."""

    target: str | None = None
    category: str | None = None
    project: str | None = None
    global_only: bool = False
    current_only: bool = False  # global entries, and those of `project` or else the current project


class UnconfirmedDeletionsError(VaultError):
    """Many files are missing, and nobody could be asked whether to delete them. `listing` names them."""

    def __init__(self, listing: str, **details: object) -> None:
        super().__init__(_NOT_DELETED, **details)
        self.listing = listing


UNFILTERED = EntryFilter()


def get(client: Client, name: str) -> Entry:
    """Return the entry with this id, path, title, alias or [[wikilink]]."""
    return read.get(client.store, name)


def exists(client: Client, id_or_path: str) -> bool:
    return bool(client.store.read(lambda view: view.catalog.named(id_or_path)))


def text_page(client: Client, name: str, offset: int, max_bytes: int) -> TextPage:
    entry = get(client, name)
    project = entry.project and read.current_project(client.store, client.caller)
    return TextPage(entry, project, offset, max_bytes)


def search(
    client: Client, query: str, filters: EntryFilter = UNFILTERED, limit: int = 10, offset: int = 0
) -> EntrySearch:
    """Return the best matches. Those of the current project and of global memory come first."""
    results = read.search(client.store, client.caller, query, _scope(client, filters), limit, offset)
    return EntrySearch(results, query, offset)


def list_entries(client: Client, filters: EntryFilter = UNFILTERED) -> EntryList:
    """Return the entries, oldest first."""
    found = read.entries(client.store, _scope(client, filters))
    return EntryList(len(found.entries), found.entries, found.warnings)


def list_page(client: Client, filters: EntryFilter, limit: int, offset: int) -> ListPage:
    """Return part of a list that starts with the user's profile and ends with other projects."""
    return ListPage(read.page(client.store, client.caller, _scope(client, filters), limit, offset), offset)


def project_names(client: Client) -> list[str]:
    """Return the names that `EntryFilter.project` can usefully take."""
    return [project.name for project in projects.known(client.store)]


def _scope(client: Client, filters: EntryFilter) -> Scope:
    return read.scope(
        client.store,
        target=filters.target,
        category=filters.category,
        project=filters.project,
        global_only=filters.global_only,
        current_of=client.caller if filters.current_only else None,
    )


def add(
    client: Client,
    content: str,
    *,
    target: str = "memory",
    category: str | None = None,
    failure_reason: str | None = None,
    tags: Iterable[str] = (),
    tier: str = "core",
) -> EntryChange:
    """Save an entry as one commit. An exact duplicate changes nothing."""
    from vault_memory.memory.entries import write

    written = write.add(
        client.store,
        client.caller,
        content,
        target=target,
        category=category,
        failure_reason=failure_reason,
        tags=tags,
        tier=tier,
    )
    return _changed(client, written, "Saved." if written.commit else "Already saved; nothing changed.")


def replace(client: Client, which: EntrySelector, content: str, *, deliberate: bool = True) -> EntryChange:
    """Replace an entry's whole text. Unless `deliberate`, refuse content that looks like only a part."""
    from vault_memory.memory.entries import write

    written = write.replace_text(client.store, client.caller, which, content, deliberate=deliberate)
    return _replaced(client, written)


def replace_passage(client: Client, which: EntrySelector, new_text: str) -> EntryChange:
    """Put `new_text` in place of `which.old_text`, and keep the rest of the entry."""
    from vault_memory.memory.entries import write

    return _replaced(client, write.replace_passage(client.store, client.caller, which, new_text))


def remove(client: Client, which: EntrySelector) -> EntryChange:
    from vault_memory.memory.entries import write

    written = write.remove(client.store, client.caller, which)
    return _changed(client, written, "Removed. The vault's git history keeps the text.", removed=True)


def _replaced(client: Client, written: Written) -> EntryChange:
    message = "Replaced." if written.commit else "The entry already says that; nothing changed."
    return _changed(client, written, message)


def _changed(client: Client, written: Written, message: str, *, removed: bool = False) -> EntryChange:
    """Finish a write. This is where every front end starts the work that a write has queued."""
    from vault_memory.api import lifecycle

    if written.commit and not client.runs_queue:
        lifecycle.after_write(client)
    evicts = bool(written.moved) and client.config.memory_overflow_strategy == "fifo-evict"
    return EntryChange(written, message + render.side_effects(written), removed, evicts)


def edit(client: Client, name: str, editor: Callable[[Path], None]) -> CommittedEdits:
    """Let `editor` change the file with this id or path, and commit it."""
    from vault_memory.memory.entries import hand_edits

    return _committed(hand_edits.edit(client.store, name, editor))


def commit(client: Client, *, yes: bool = False, dialog: Dialog | None = None) -> CommittedEdits:
    """Commit hand edits. If many files are missing, their deletion needs `yes` or a person's consent."""
    from vault_memory.memory.entries import hand_edits

    first = hand_edits.commit(client.store)
    if not first.missing:
        return _committed(first)

    count = len(first.missing)
    shown = list(map(client.store.guard.safe_name, first.missing[:_FILES_SHOWN]))
    lines = [f"{plural(count, 'file')} would be deleted on every machine:"]
    lines += (f"  {printable(path)}" for path in shown)
    if count > len(shown):
        lines.append(f"  and {count - len(shown):,} more")
    listing = "\n".join(lines)
    if not yes:
        if dialog is None:
            raise UnconfirmedDeletionsError(
                listing, commit=first.commit, paths=first.paths, missing=shown, missing_count=count
            )
        if not dialog.confirm("Delete them?", listing):
            raise VaultError(_NOT_DELETED)
    second = hand_edits.commit(client.store, confirmed=first.missing)
    hint = f" `{hints.command('undo')}` takes the deletions back."
    return _committed(second, first.paths, hint, listing if yes else "")


def _committed(
    done: "Committed", earlier_paths: Sequence[str] = (), hint: str = "", listing: str = ""
) -> CommittedEdits:
    paths = [*earlier_paths, *done.paths]
    message = "Nothing to commit."
    if done.commit:
        message = f"Committed {plural(len(paths), 'file')} as {done.commit[:8]}.{hint}"
    warnings = [*done.warnings, *map(str, done.withheld[:_FILES_SHOWN])]
    if len(done.withheld) > _FILES_SHOWN:
        warnings.append(f"`vault-memory status` lists {len(done.withheld) - _FILES_SHOWN:,} more.")
    return CommittedEdits(
        message=message, commit=done.commit, paths=paths, warnings=tuple(warnings), listing=listing
    )


def reindex(client: Client) -> Reindexed:
    """Rebuild the search index. With semantic search on, also fetch the model and embed every entry."""
    count = rebuild_caches(client.store)
    message = f"Indexed {plural(count, 'entry', 'entries')}"
    if client.config.semantic_search:
        from vault_memory.memory import vectors

        try:
            vectors.prepare(client.store)
        except VaultError as error:
            raise VaultError(f"{message} by words only. {error}", count=count) from error
        message += " by words and by meaning"
    return Reindexed(count, f"{message}.")


def rebuild_caches(store: Store, *, keep_vectors: bool = False) -> int:
    """Rebuild the catalog and the index from the files, and return the number of entries."""

    def rebuild(view: View) -> int:
        view.update_index()
        return len(view.catalog.keys())

    with explaining_os_errors():
        store.reader.erase(keep_vectors=keep_vectors)
    return store.read(rebuild)
