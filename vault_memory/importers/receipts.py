"""What earlier imports took. Their commits list it, so the record is synced and outlives the files."""

from collections.abc import Callable

from vault_memory.git import log
from vault_memory.history import commits
from vault_memory.scanner import tombstones
from vault_memory.store.transaction import Transaction

ACTION = "import"


def already_imported(transaction: Transaction) -> Callable[[str], bool]:
    """Give the test of an item's id. Purged items pass it too, though history no longer names them."""
    ids = _ids(transaction)
    paths = (
        f"{tombstones.FOLDER}/{file.name}" for file in transaction.tree.root.glob(f"{tombstones.FOLDER}/*")
    )
    purges = [tombstones.Tombstone.parse(path, transaction.tree.read(path) or b"") for path in paths]
    return lambda item_id: item_id in ids or any(purge.marks("id", item_id) for purge in purges)


def _ids(transaction: Transaction) -> set[str]:
    """An import that was undone does not count, so that it can be run again."""
    wanted = (f"--grep=^Action: {ACTION}$", f"--grep=^{commits.UNDOES}: ")
    history = log.commits(transaction.tree.root, *wanted, "HEAD", "--")
    undone = commits.undone(history)
    imports = (commit for commit in history if commit.action == ACTION and commit.id not in undone)
    # The files speak for themselves in a vault that was copied without its history.
    present = transaction.query(lambda view: {entry.id for entry in view.catalog.entries()})
    return present.union(*(commit.trailers("Id") for commit in imports))
