"""The detached process that embeds what a search left waiting."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.memory.vectors import backlog, loading
from vault_memory.store import Store

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    store = Store(Home(Path(sys.argv[1])))
    with suppress(OSError, VaultError), backlog.sole_worker(store.vault):  # a later search starts it again
        backlog.finish(store, loading.load(store))
