"""What earlier imports took. Their commits list it, so the record is synced and outlives the files."""

from vault_memory.git import log
from vault_memory.history import commits
from vault_memory.store.transaction import Transaction

ACTION = "import"


def imported_ids(transaction: Transaction) -> set[str]:
    """An import that was undone does not count, so that it can be run again."""
    wanted = (f"--grep=^Action: {ACTION}$", f"--grep=^{commits.UNDOES}: ")
    history = log.commits(transaction.tree.root, *wanted, "HEAD", "--")
    undone = commits.undone(history)
    imports = (commit for commit in history if commit.action == ACTION and commit.id not in undone)
    # The files speak for themselves in a vault that was copied without its history.
    present = transaction.query(lambda view: {entry.id for entry in view.catalog.entries()})
    return present.union(*(commit.trailers("Id") for commit in imports))
