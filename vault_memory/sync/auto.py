"""Starting a sync at the start and the end of a conversation, without importing the code that runs it."""

from contextlib import suppress

from vault_memory.base import background
from vault_memory.base.errors import VaultError
from vault_memory.git import remote
from vault_memory.store import Store


def start_auto_sync(store: Store) -> bool:
    """Start a background sync if `autoSync` is on and there is a remote. Return whether one started.

    The sync outlives its caller and never prompts. `status` shows how it went.
    """
    with suppress(OSError, VaultError):
        if store.config.auto_sync and remote.configured(store.vault.root):
            return background.start("sync", store.vault, unless_locked=None)
    return False
