"""What search by meaning offers: ranked search, rewordings of a text, and clusters of entries."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from vault_memory.base import background
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.memory.vectors import backlog
from vault_memory.store import Store
from vault_memory.store.format.entry import Entry, Hit
from vault_memory.store.read.catalog import Scope
from vault_memory.store.read.reader import View

Search = Callable[[View, str, Scope, int], tuple[list[Hit], list[str]]]
"""Like `View.search`, but also returns warnings."""

_SEARCH_CHARS = 5_000  # of new entries, which a search embeds itself
_SAME_STATEMENT = 0.55  # closeness, from 0 to 1
_SAME_SUBJECT = 0.35
_MAX_NEIGHBOURS = 24
_MAX_COMPARED = 20_000  # each is compared with every other
_LAST_WARNING = "said"  # a file beside the vectors


def prepare(store: Store) -> None:
    """Fetch the model if it is missing, and wait for every vector. Nothing else uses the network."""
    backlog.finish(store, backlog.load_space(store, fetch=True))


def searcher(store: Store) -> Search:
    """Load the model, before any lock is taken, and return a search. Without a model it uses only words."""
    try:
        space = backlog.load_space(store)
    except VaultError as error:
        warnings = _warn_once(store, f"Searching by words only. {error}")
        return lambda view, query, scope, limit: (view.search(query, scope, limit), warnings)
    with suppress(OSError):
        (store.reader.vectors / _LAST_WARNING).unlink()  # so that the next failure is reported

    def search(view: View, query: str, scope: Scope, limit: int) -> tuple[list[Hit], list[str]]:
        waiting = backlog.catch_up(store, view, space, _SEARCH_CHARS)
        hits = view.search(query, scope, limit, space.near_query)
        if not waiting:
            return hits, []
        background.start("vectors", store.vault, unless_locked=store.vault.embedding_lock)
        return hits, [f"Search by meaning has yet to take in {plural(waiting, 'entry', 'entries')}."]

    return search


def rewordings(store: Store, view: View, text: str, scope: Scope, limit: int) -> list[Entry]:
    """Return the entries that mean much the same as a text.

    A write calls this, so it uses only the model and the vectors that the last search left in memory.
    """
    if not (space := store.reader.space):
        return []
    keys = [key for key in space.near_text(text, _SAME_STATEMENT) if key in view.keys(scope)]
    return [entry for _, entry in view.catalog.by_keys(keys[:limit])]


def neighbours(store: Store, entries: Sequence[Entry]) -> dict[str, list[str]]:
    """Map each entry's path to those of the others on its subject, nearest first. Empty without a model."""
    try:
        space = backlog.load_space(store)
        backlog.finish(store, space)
    except VaultError:
        return {}
    wanted = {entry.path for entry in entries[:_MAX_COMPARED] if space.model.understands(entry.text)}

    def paths(view: View) -> dict[int, str]:
        backlog.catch_up(store, view, space, 0)
        return {key: entry.path for key, entry in view.catalog.by_keys(space.keys) if entry.path in wanted}

    path = store.read(paths)
    near = space.neighbours(list(path), _SAME_SUBJECT, _MAX_NEIGHBOURS)
    return {path[key]: [path[other] for other in others] for key, others in near}


def _warn_once(store: Store, warning: str) -> list[str]:
    """Return the warning, unless it was also the last one that any process gave."""
    last, data = store.reader.vectors / _LAST_WARNING, warning.encode(errors="replace")
    with suppress(OSError):
        if last.exists() and last.read_bytes() == data:
            return []
        last.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        last.write_bytes(data)
    return [warning]
