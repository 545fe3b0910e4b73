"""Finding a change's entries in the vault as it is now."""

from collections.abc import Sequence

from vault_memory.store.format import layout
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.identity import Version
from vault_memory.store.format.loader import derived_id
from vault_memory.store.read.catalog import Catalog, Scope


def current(catalog: Catalog, sources: Sequence[Entry | Version]) -> list[Entry] | None:
    """Give the sources wherever in their folders they are now, or None if any has another text or is gone."""
    found: dict[str, Entry] = {}
    reserved = {source.path for source in sources}
    for source in sources:
        candidates = [
            entry
            for entry in _candidates(catalog, source)
            if entry.path == source.path or entry.path not in reserved | found.keys()
        ]
        if not candidates:
            return None
        entry = min(candidates, key=lambda entry: entry.path != source.path)
        found[entry.path] = entry
    return list(found.values())


def _candidates(catalog: Catalog, source: Entry | Version) -> list[Entry]:
    place = layout.place_of(source.path)
    alike = catalog.worded_like(source.text, Scope.of(place[0])) if place else []
    return [entry for entry in alike if entry.text == source.text and _identity(entry) == _identity(source)]


def _identity(entry: Entry | Version) -> str:
    """A file that states no id gets another when it moves, but keeps its name."""
    has_no_id = entry.id == derived_id(entry.path)
    return entry.path.rpartition("/")[2] if has_no_id else entry.id
