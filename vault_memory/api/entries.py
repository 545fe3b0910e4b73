"""Reading and writing entries.

The modules that write are imported on first use: at the top, `write` alone would add 9% to the instructions
of a cold `search`.
"""

from dataclasses import dataclass
from typing import Any

from vault_memory.api.client import Client
from vault_memory.api.entry_results import EntryChange, EntryList, EntrySearch
from vault_memory.base.text import escape_fence_tags, one_line, plural
from vault_memory.memory.entries import excerpt, lookup, read
from vault_memory.memory.entries.lookup import EntrySelector
from vault_memory.memory.entries.read import is_elsewhere
from vault_memory.memory.entries.results import Written
from vault_memory.search.language.highlight import highlights
from vault_memory.search.language.passage import Excerpt
from vault_memory.store import projects
from vault_memory.store.format.entry import CATEGORIES, TARGETS, TIERS, Entry
from vault_memory.store.read.catalog import Scope

# What front ends need in order to name and to show entries.
__all__ = [
    "CATEGORIES",
    "TARGETS",
    "TIERS",
    "Entry",
    "EntryChange",
    "EntrySelector",
    "Excerpt",
    "excerpt",
    "highlights",
    "is_elsewhere",
]


@dataclass(frozen=True, kw_only=True)
class EntryFilter:
    """Narrows a search or a list. By default, every project is included."""

    target: str | None = None
    category: str | None = None
    project: str | None = None
    global_only: bool = False
    current_only: bool = False  # global entries, and those of `project` or else the current project

    def scope(self, client: Client) -> Scope:
        return read.scope(
            client.store,
            target=self.target,
            category=self.category,
            project=self.project,
            global_only=self.global_only,
            current_of=client.caller if self.current_only else None,
        )


UNFILTERED = EntryFilter()


def get(client: Client, name: str) -> Entry:
    """Return the entry with this id, path, title, alias or [[wikilink]]."""
    return client.store.read(lambda view: lookup.by_any_name(view.catalog, name, client.vault_path))


def search(
    client: Client, query: str, filters: EntryFilter = UNFILTERED, limit: int = 10, offset: int = 0
) -> EntrySearch:
    """Return the best matches. Those of the current project and of global memory come first."""
    results = read.search(client.store, client.caller, query, filters.scope(client), limit, offset)
    return EntrySearch(results, query, offset)


def list_entries(client: Client, filters: EntryFilter = UNFILTERED) -> EntryList:
    """Return the entries, oldest first."""
    scope = filters.scope(client)
    found = client.store.read(lambda view: view.catalog.entries(scope))
    return EntryList(len(found), found, tuple(read.scope_warnings(client.store, scope)))


def project_names(client: Client) -> list[str]:
    """Return the names that `EntryFilter.project` can usefully take."""
    return [project.name for project in projects.known(client.store)]


def add(client: Client, content: str, **details: Any) -> EntryChange:
    """Save an entry as one commit. An exact duplicate changes nothing. `write.add` lists the `details`."""
    from vault_memory.memory.entries import write

    if client.caller.session:
        from vault_memory.learning.repeats import repeated_rule

        if rule := repeated_rule(client.store, client.caller, content):
            message = f"Already saved in the user's words: {one_line(rule.entry.text, 200)}"
            return _changed(client, rule, message)
    written = write.add(client.store, client.caller, content, **details)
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
    from vault_memory.learning import schedule

    if written.commit and not client.runs_queue:
        schedule.start_worker(client.home, client.config)
    if written.moved:
        moved = plural(len(written.moved), "older entry", "older entries")
        message += f" {moved} moved to the extended tier, where search still finds them."
    for similar in written.similar[:1]:
        verb = "may contradict" if similar.relation == "contradiction" else "is much like"
        message += (
            f' It {verb} {similar.entry.id}: "{escape_fence_tags(one_line(similar.entry.text, 120))}". '
            "If that one is out of date, replace or remove it."
        )
    evicts = bool(written.moved) and client.config.memory_overflow_strategy == "fifo-evict"
    return EntryChange(written, message, removed, evicts)
