"""Getting the vault ready for a transaction: created, locked, recovered and guarded."""

from collections.abc import Iterator
from contextlib import contextmanager

from vault_memory.base import resources
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import VaultPaths
from vault_memory.base.process import locked
from vault_memory.config import FORMAT_VERSION, Config
from vault_memory.git import branches, durability, filters, hooks
from vault_memory.git.locks import holding_index
from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import DAMAGED, DamagedError, Repository
from vault_memory.store.format import layout
from vault_memory.store.write import missing, swaps
from vault_memory.store.write.journal import Journal
from vault_memory.store.write.transaction import Transaction

_LOCK_TIMEOUT_S = 120.0


@contextmanager
def exclusive(vault: VaultPaths, patience: float = _LOCK_TIMEOUT_S) -> Iterator[Repository]:
    """Hold the vault's write lock, making the repository if there is none. Flush it at the end."""
    vault.create()
    repository = Repository(vault.root)
    if not repository.git_dir.exists():
        repository.create()
    with locked(repository.state.write_lock, patience) as lock:
        repository = Repository(vault.root, lock)
        yield repository
        repository.close()
        if repository.unflushed:
            durability.flush(repository)


@contextmanager
def writable(vault: VaultPaths, config: Config) -> Iterator[Repository]:
    """Hold every lock that a commit needs, with any interrupted write settled."""
    if config.format_version > FORMAT_VERSION:
        raise VaultError(
            f"{layout.SETTINGS} names a newer format than this release can write. "
            "Upgrade vault-memory. Searching still works."
        )
    with exclusive(vault) as repository, holding_index(repository):
        Journal(repository).recover(vault)
        durability.drop_blank_refs(repository)
        hooks.install(repository, vault.home.allowed)
        filters.disable_conversion(repository)
        if operation := repository.unfinished():
            raise VaultError(
                f"A git {operation} is unfinished in {vault.root}, so nothing was saved. "
                f"There, resolve it and run `git {operation} --continue`, or run `git {operation} --abort`."
            )
        swaps.clear_spool(repository)
        try:
            yield repository
        finally:
            swaps.clear_spool(repository)


def settle(vault: VaultPaths, repository: Repository) -> None:
    """Settle an interrupted write for a reader, which holds the write lock and waits for no git command."""
    with holding_index(repository, timeout=0):
        Journal(repository).recover(vault)


def begin(transaction: Transaction) -> None:
    """Check that a commit would land on a branch, warn of what is amiss, and start a new vault."""
    root, repository, status = transaction.tree.root, transaction.repository, transaction.status
    if status.branch is None:
        raise VaultError(branches.detached_warning(root))
    missing.remember(repository, transaction.missing)
    warnings = (
        branches.side_branch_warning(root, status.branch),
        transaction.missing.warning(),
        Journal(repository).announcement(),
    )
    transaction.warnings += filter(None, warnings)
    if status.head is not None:
        return
    if status.branch == "(unknown)" or (repository.git_dir / "logs/refs/heads" / status.branch).exists():
        raise DamagedError(f"Nothing was saved, because the branch has lost its last commit. {DAMAGED}")
    for folder in layout.TOP_FOLDERS:
        (root / folder).mkdir(exist_ok=True)
    for starter in sorted((resources.TEMPLATES / "vault").iterdir()):
        path = starter.name.replace("dot-", ".")
        if transaction.read(path) is None:
            transaction.write(path, starter.read_bytes())
    transaction.commit(CommitMessage(subject="Create the vault", action="init", actor="vault-memory"))
