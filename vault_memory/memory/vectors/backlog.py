"""Loads the model and computes missing vectors: a few during a search, or all with no lock held."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import islice
from typing import TYPE_CHECKING

from vault_memory.base.errors import explaining_os_errors
from vault_memory.memory.vectors import cache
from vault_memory.search.embeddings import model_files
from vault_memory.store import Store
from vault_memory.store.read.reader import View

if TYPE_CHECKING:
    from vault_memory.search.embeddings.space import Space

_SAVED_TOGETHER = 64
_MIN_COST = 100  # of a text, in characters


def load_space(store: Store, *, fetch: bool = False) -> "Space":
    """Return the model with its vectors, which the store then keeps in memory.

    Raise `VaultError` without the `semantic` extra or the model. The first call is slow, so hold no lock.
    """
    with model_files.needing_the_extra():
        from vault_memory.search.embeddings.model import EmbeddingModel
        from vault_memory.search.embeddings.space import Space

    with explaining_os_errors():
        files = model_files.find(store.home, store.config.semantic_model, fetch=fetch)
    space = store.reader.space
    if space is None or space.model.fingerprint != files.fingerprint:
        space = store.reader.space = Space(EmbeddingModel(files))
    return space


def catch_up(store: Store, view: View, space: "Space", chars: int) -> int:
    """Embed entries that have no vector, up to `chars` characters. Return how many remain."""
    added: dict[int, bytes] = {}
    if space.keys != view.keys() or not space.keys:  # the cache may still hold an emptied vault's vectors
        missing = view.keys() - space.keys
        # A full or read-only disk leaves the entries to be found by their words.
        with suppress(OSError), _cache(store, space) as vectors:
            vectors.update_rows(view)
            texts = _within(vectors.pending(view.catalog, missing), chars)
            vectors.save({text: space.embed(text) for text in texts})
            added = vectors.vectors(missing)
        space.update(view.keys(), added)
    return len(view.keys()) - len(space.keys)


def finish(store: Store, space: "Space") -> None:
    """Embed every entry that has no vector. Other processes may read and write meanwhile."""

    def pending(view: View) -> set[str]:
        with _cache(store, space) as vectors:
            vectors.update_rows(view)
            return set(vectors.pending(view.catalog, view.keys()))

    with explaining_os_errors():
        texts = iter(store.progress(store.read(pending), "Embedding"))
        while batch := {text: space.embed(text) for text in islice(texts, _SAVED_TOGETHER)}:
            with _cache(store, space) as vectors:
                vectors.save(batch)


def _cache(store: Store, space: "Space") -> AbstractContextManager[cache.VectorCache]:
    return cache.opened(store.reader.vectors, space.model.fingerprint)


def _within(texts: Iterable[str], chars: int) -> Iterator[str]:
    for text in texts:
        chars -= max(len(text), _MIN_COST)
        if chars < 0:
            return
        yield text
