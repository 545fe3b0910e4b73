"""The texts that were removed from memory, which learning must not add again."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from vault_memory.base import records
from vault_memory.base.hashing import fingerprint
from vault_memory.git import log
from vault_memory.history.versions import edits
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.format.identity import Version
from vault_memory.store.read import caches
from vault_memory.store.read.catalog import EVERYTHING, Catalog

# A blob id, and a hash of its project. Only hashes are cached, so a purge has nothing to erase here.
_Removal = tuple[str, int]
_CACHE_FORMAT = 1


def removed_texts(store: Store) -> Collection[str]:
    """Return the texts that were removed, replaced or undone, and have not been put back.

    A removal by an agent counts too, since the person usually asked for it.
    """
    vault = store.vault.root
    removals = _removals(vault, caches.versioned(store.vault.removed, _CACHE_FORMAT))
    blobs = log.blobs(vault, {blob for blob, _ in removals})
    texts = {(Version("memory/any.md", blobs.get(blob)).text, project) for blob, project in removals}
    return store.read(
        lambda view: {text for text, project in texts if text and not _exists(view.catalog, text, project)}
    )


def _exists(catalog: Catalog, text: str, project: int) -> bool:
    return any(_hashed(entry.project) == project for entry in catalog.with_same_text(text, EVERYTHING))


def _removals(vault: Path, cache: Path) -> set[_Removal]:
    head = log.resolve(vault, "HEAD")
    if head is None:
        return set()
    # A file that was deleted or rewritten by hand is committed only with the next write.
    by_hand = (_removal(path, blob) for path, blob in log.uncommitted(vault).items())
    return _committed(vault, head, cache).union(filter(None, by_hand))


def _committed(vault: Path, head: str, cache: Path) -> set[_Removal]:
    """Return the committed removals, reading only the commits that the cache has not seen."""
    seen, removals = _cached(cache)
    if seen == head:
        return removals
    selection = [head]
    is_known = seen and log.resolve(vault, f"{seen}^{{commit}}")
    if seen and is_known and not log.commits(vault, seen, f"^{head}", limit=1):
        selection.append(f"^{seen}")
    else:
        removals = set()  # history was rewritten
    removals.update(filter(None, _found_in(vault, selection)))
    with suppress(OSError):
        records.write_json(cache, [head, sorted(removals)])
    return removals


def _cached(cache: Path) -> tuple[str | None, set[_Removal]]:
    try:
        head, removals = records.read_json(cache, list)
        return str(head), {(str(blob), int(project)) for blob, project in removals}
    except (ValueError, TypeError):
        return None, set()


def _found_in(vault: Path, selection: list[str]) -> Iterator[_Removal | None]:
    commits = (c for c in log.commits(vault, *selection, no_merges=True) if c.action != "add")
    for changes in edits(vault, commits).values():
        for edit in changes:
            before, after = edit.before, edit.after
            if before and before.blob and (after is None or after.text != before.text):
                yield _removal(before.path, before.blob)


def _removal(path: str, blob: str) -> _Removal | None:
    place = layout.place_of(path) if layout.is_entry(path) else None
    return (blob, _hashed(place[0].project)) if place else None


def _hashed(project: str | None) -> int:
    return fingerprint((project or "").encode(errors="replace"))
