"""Search by meaning. It is imported only where `semanticSearch` is on, and its libraries only when used."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from vault_memory.base import background
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.memory.vectors import backlog, loading
from vault_memory.store import Store
from vault_memory.store.format.entry import Entry, Hit
from vault_memory.store.read.catalog import Scope
from vault_memory.store.read.reader import View

Search = Callable[[View, str, Scope, int], tuple[list[Hit], list[str]]]
"""Like `View.search`, and also gives warnings."""

_SEARCH_CHARS = 5_000  # of new entries, which a search embeds itself
_SAME_STATEMENT = 0.55  # closeness, from 0 to 1
_SAME_SUBJECT = 0.35
_MAX_NEIGHBOURS = 24
_MAX_COMPARED = 20_000  # each with every other
_SAID = "said"  # the file with the last warning


def prepare(store: Store) -> None:
    """Fetch the model if it is missing, and wait for every vector. Nothing else uses the network."""
    backlog.finish(store, loading.load(store, fetch=True))


def searcher(store: Store) -> Search:
    """Load the model, before any lock is taken. Without one, the search is by words alone."""
    try:
        space = loading.load(store)
    except VaultError as error:
        warnings = _once(store, f"Searching by words only. {error}")
        return lambda view, query, scope, limit: (view.search(query, scope, limit), warnings)
    with suppress(OSError):
        (store.reader.vectors / _SAID).unlink()  # so that a model that is lost again is reported again

    def search(view: View, query: str, scope: Scope, limit: int) -> tuple[list[Hit], list[str]]:
        waiting = backlog.catch_up(store, view, space, _SEARCH_CHARS)
        hits = view.search(query, scope, limit, space.near_query)
        if not waiting:
            return hits, []
        background.start("vectors", store.vault, unless_locked=store.vault.embedding_lock)
        return hits, [f"Search by meaning has yet to take in {plural(waiting, 'entry', 'entries')}."]

    return search


def rewordings(store: Store, view: View, text: str, scope: Scope, limit: int) -> list[Entry]:
    """The entries that say much the same as a text.

    A write asks this, so it uses only the model and the vectors that the last search left in memory.
    """
    if not (space := loading.loaded(store)):
        return []
    keys = [key for key in space.near_text(text, _SAME_STATEMENT) if key in view.keys(scope)]
    return [entry for _, entry in view.catalog.by_keys(keys[:limit])]


def neighbours(store: Store, entries: Sequence[Entry]) -> dict[str, list[str]]:
    """By path, those of the entries that are on each one's subject, nearest first. None without a model."""
    try:
        space = loading.load(store)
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


def _once(store: Store, warning: str) -> list[str]:
    """Say it unless it was the last thing said, by any process."""
    said, data = store.reader.vectors / _SAID, warning.encode(errors="replace")
    with suppress(OSError):
        if said.exists() and said.read_bytes() == data:
            return []
        said.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        said.write_bytes(data)
    return [warning]
