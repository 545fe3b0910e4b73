"""The process that runs one background task. `base.background` starts it.

To debug a task, run it in the foreground, where a failure prints its traceback:

    python -m vault_memory.api.tasks sync
"""

from argparse import ArgumentParser
from collections.abc import Callable

from vault_memory.base import process, task_log
from vault_memory.base.background import Task
from vault_memory.base.paths import PERSONAL, Home
from vault_memory.git import repack
from vault_memory.learning import worker
from vault_memory.memory.vectors import semantic
from vault_memory.store import Store
from vault_memory.sync.run import sync


def _embed(store: Store) -> None:
    process.lower_priority()
    with process.locked(store.vault.embedding_lock, timeout=0):
        semantic.embed_all(store)


_TASKS: dict[Task, Callable[[Store], object]] = {
    "learning": lambda store: worker.drain(store.home),
    "sync": lambda store: sync(store, "auto-sync", attended=False),
    "vectors": _embed,
    "repack": lambda store: repack.pack(store.vault.root),
    "index": lambda store: store.read(lambda view: view.update_index()),
}


def _main() -> None:
    parser = ArgumentParser(prog="python -m vault_memory.api.tasks", description="Run one background task.")
    parser.add_argument("task", choices=_TASKS)
    parser.add_argument("--home", help="the folder that holds the vault, if not the usual one")
    parser.add_argument("--vault", default=PERSONAL, help="the vault's name")
    arguments = parser.parse_args()
    task, vault = arguments.task, arguments.vault
    store = Store(Home.locate(arguments.home), name=vault)
    with task_log.logged(store.home, task if vault == PERSONAL else f"{task} (vault {vault})"):
        _TASKS[task](store)


if __name__ == "__main__":
    _main()
