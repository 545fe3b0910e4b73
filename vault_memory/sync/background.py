"""Syncing in the background, at the start and the end of a conversation."""

from contextlib import suppress

from vault_memory.base import background
from vault_memory.base.errors import VaultError
from vault_memory.git import remote
from vault_memory.store import Store


def start(store: Store) -> bool:
    """Start a sync if `autoSync` is on and there is a remote, and say whether we did. It returns at once.

    The sync outlives its caller and never prompts. `status` shows how it went.
    """
    with suppress(OSError, VaultError):
        if store.config.auto_sync and remote.configured(store.vault.root):
            return background.start("sync", store.vault, unless_locked=None)
    return False
