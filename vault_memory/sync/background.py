"""Syncing in a process of its own, at the start and the end of a conversation."""

import sys
from contextlib import suppress

from vault_memory.base.background import detach
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.git import remote
from vault_memory.store import Store


def start(store: Store) -> bool:
    """Start a sync if `autoSync` is on and there is a remote, and say whether we did. It returns at once.

    The sync outlives its caller and never prompts. `status` shows how it went.
    """
    with suppress(OSError, VaultError):
        if store.config.auto_sync and remote.configured(store.vault.root):
            detach(__name__, store.home.root)
            return True
    return False


if __name__ == "__main__":
    from vault_memory.sync.run import sync

    with suppress(VaultError):  # it has been noted for `status`
        sync(Store(Home.locate(sys.argv[1])), "auto-sync", attended=False)
