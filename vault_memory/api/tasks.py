"""The process that runs one background task. `base.background` starts it.

To debug a task, run it in the foreground, where a failure prints its traceback:

    python -m vault_memory.api.tasks sync
"""

from argparse import ArgumentParser
from collections.abc import Callable

from vault_memory.base import process
from vault_memory.base.background import Task
from vault_memory.base.paths import PERSONAL, Home
from vault_memory.maintenance.task_log import failure, logged
from vault_memory.store import Store

__all__ = ["failure", "logged"]


# Each task imports its own code. All of it takes about 130 ms, and the hosts need only the log.
def _learn(store: Store) -> None:
    from vault_memory.learning.worker import drain

    drain(store.home)


def _sync(store: Store) -> None:
    from vault_memory.sync.run import sync

    sync(store, "auto-sync", attended=False)


def _embed(store: Store) -> None:
    from vault_memory.memory.vectors import backlog

    process.lower_priority()
    with process.locked(store.vault.embedding_lock, timeout=0):
        backlog.finish(store, backlog.load_space(store))


def _repack(store: Store) -> None:
    from vault_memory.git.repack import pack

    pack(store.vault.root)


def _index(store: Store) -> None:
    store.read(lambda view: view.update_index())


_TASKS: dict[Task, Callable[[Store], None]] = {
    "learning": _learn,
    "sync": _sync,
    "vectors": _embed,
    "repack": _repack,
    "index": _index,
}


def _main() -> None:
    parser = ArgumentParser(prog="python -m vault_memory.api.tasks", description="Run one background task.")
    parser.add_argument("task", choices=_TASKS)
    parser.add_argument("--home", help="the folder that holds the vault, if not the usual one")
    parser.add_argument("--vault", default=PERSONAL, help="the vault's name")
    arguments = parser.parse_args()
    task, vault = arguments.task, arguments.vault
    store = Store(Home.locate(arguments.home), name=vault)
    with logged(store.home, task if vault == PERSONAL else f"{task} (vault {vault})"):
        _TASKS[task](store)


if __name__ == "__main__":
    _main()
