"""Computing the vectors that are missing: a few in passing, or all of them with no lock held."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import islice
from typing import TYPE_CHECKING

from vault_memory.base.errors import explaining_os_errors
from vault_memory.memory.vectors import cache
from vault_memory.store import Store
from vault_memory.store.read.reader import View

if TYPE_CHECKING:
    from vault_memory.search.embeddings.space import Space

_SAVED_TOGETHER = 64
_LEAST_COST = 100  # of a text, in characters


def catch_up(store: Store, view: View, space: "Space", chars: int) -> int:
    """Bring a space level with a view, embedding at most so much text. Count the entries left waiting."""
    added: dict[int, bytes] = {}
    if space.keys != view.keys() or not space.keys:  # the cache may still hold an emptied vault's vectors
        missing = view.keys() - space.keys
        # A full or read-only disk leaves the entries to be found by their words.
        with suppress(OSError), _cache(store, space) as vectors:
            vectors.follow(view)
            texts = _within(vectors.waiting(view.catalog, missing), chars)
            vectors.save({text: space.embed(text) for text in texts})
            added = vectors.vectors(missing)
        space.update(view.keys(), added)
    return len(view.keys()) - len(space.keys)


def finish(store: Store, space: "Space") -> None:
    """Embed every entry that is waiting. Other processes read and write meanwhile."""

    def waiting(view: View) -> set[str]:
        with _cache(store, space) as vectors:
            vectors.follow(view)
            return set(vectors.waiting(view.catalog, view.keys()))

    with explaining_os_errors():
        texts = iter(store.progress(store.read(waiting), "Embedding"))
        while batch := {text: space.embed(text) for text in islice(texts, _SAVED_TOGETHER)}:
            with _cache(store, space) as vectors:
                vectors.save(batch)


def _cache(store: Store, space: "Space") -> AbstractContextManager[cache.Cache]:
    return cache.opened(store.reader.vectors, space.model.fingerprint)


def _within(texts: Iterable[str], chars: int) -> Iterator[str]:
    for text in texts:
        chars -= max(len(text), _LEAST_COST)
        if chars < 0:
            return
        yield text
