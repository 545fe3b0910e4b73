"""Keeps a loaded model, with its vectors, for as long as the store is open."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from vault_memory.base.errors import explaining_os_errors
from vault_memory.search.embeddings import model_files
from vault_memory.store import Store

if TYPE_CHECKING:
    from vault_memory.search.embeddings.space import Space

# A space is changed only inside `Store.read`, where threads take turns.
_spaces: "WeakKeyDictionary[Store, Space]" = WeakKeyDictionary()


def load(store: Store, *, fetch: bool = False) -> "Space":
    """Raises `VaultError` without the extra or the model. The first call is slow, so hold no lock."""
    with model_files.needing_the_extra():
        from vault_memory.search.embeddings.model import EmbeddingModel
        from vault_memory.search.embeddings.space import Space

    with explaining_os_errors():
        files = model_files.find(store.home, store.config.semantic_model, fetch=fetch)
    if store not in _spaces or _spaces[store].model.fingerprint != files.fingerprint:
        _spaces[store] = Space(EmbeddingModel(files))
    return _spaces[store]


def loaded(store: Store) -> "Space | None":
    return _spaces.get(store)
