"""The only reader and writer of the vault's files."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from vault_memory import config, resources
from vault_memory.config import Config
from vault_memory.errors import VaultError, explaining_os_errors
from vault_memory.files import flush
from vault_memory.git import hooks
from vault_memory.git.repository import GitError, Repository
from vault_memory.locking import locked
from vault_memory.paths import Home
from vault_memory.progress import Progress, silent
from vault_memory.scanner.guard import Guard
from vault_memory.store import layout
from vault_memory.store.changes import Changes
from vault_memory.store.reader import Reader, View
from vault_memory.store.worktree import WorkTree

if TYPE_CHECKING:
    from vault_memory.store.transaction import Transaction

T = TypeVar("T")

_ATTEMPTS = 3


class Store:
    """One home's vault. It keeps nothing that an editor or another process could make stale."""

    def __init__(self, home: Home, progress: Progress = silent) -> None:
        self.home = home
        self.progress = progress
        self.tree = WorkTree(home.vault)
        self.reader = Reader(home, progress)
        self._changes = Changes(self.tree)

    @property
    def config(self) -> Config:
        return config.load(self.home.config, self.home.vault / layout.SETTINGS)

    @property
    def guard(self) -> Guard:
        return Guard.load(self.home.allowed)

    def prepare(self) -> None:
        """Create the home on first use. Later, put back missing hooks, as after a clone."""
        repository = Repository(self.home.vault)
        if self.home.vault.is_dir() and not os.access(self.home.vault, os.W_OK):
            return  # a read-only vault is read as it is, and a write would say why it fails
        with explaining_os_errors():
            self.home.create()
            if not repository.git_dir.exists():
                with suppress(FileExistsError), self.home.config.open("x", encoding="utf-8") as file:
                    file.write(resources.template("config.toml"))
                flush([self.home.config, self.home.root])
                self.write(lambda _: None, hand_edits=False)
            self._settle()
            if not hooks.in_place(repository):
                from vault_memory.store.writer import exclusive

                # Reading goes on without them; a write would insist, and say why.
                with suppress(OSError, VaultError), exclusive(self.home) as locked_repository:
                    hooks.install(locked_repository, self.home.allowed)

    def read(self, question: Callable[[View], T]) -> T:
        """Answer from the files as they are now."""
        with explaining_os_errors():
            self._settle()
            return self.reader.read(question, self.guard)

    def _settle(self) -> None:
        """Settle a write that was killed, whose files would otherwise pass for hand edits."""
        repository = Repository(self.home.vault)
        record = repository.git_dir / "vault-memory" / "journal" / "record.json"
        if not record.exists():
            return
        # If the writer is still at work, or settling fails, reading goes on. A write would say why.
        with suppress(OSError, VaultError), locked(repository.lock_file, 0) as lock:
            if record.exists():
                from vault_memory.store.writer import settle

                settle(self.home, Repository(self.home.vault, lock))

    def write(self, plan: Callable[[Transaction], T], *, hand_edits: bool = True) -> T:
        """Run `plan` in a transaction, after committing the owner's edits.

        If the owner saves a file that the plan is changing, the plan runs again on the new text.
        """
        from vault_memory.git import housekeeping
        from vault_memory.store.journal import ChangedMeanwhileError
        from vault_memory.store.writer import writable

        with explaining_os_errors(), writable(self.home, self.config) as repository:
            housekeeping.start_if_due(repository)
            for _ in range(_ATTEMPTS - 1):
                with suppress(ChangedMeanwhileError):
                    return self._attempt(repository, plan, hand_edits)
            return self._attempt(repository, plan, hand_edits)

    def _attempt(self, repository: Repository, plan: Callable[[Transaction], T], hand_edits: bool) -> T:
        from vault_memory.store.journal import Journal
        from vault_memory.store.transaction import Transaction
        from vault_memory.store.writer import begin

        transaction = Transaction(repository, self._changes.status(repository), self.reader, self.guard)
        begin(transaction)
        self.reader.read(lambda _: None, transaction.guard)
        if hand_edits:
            try:
                transaction.commit_hand_edits()
            except GitError as error:
                transaction.warnings.append(f"Your hand edits are on disk but not committed: {error}")
        head = transaction.status.head
        result = plan(transaction)
        if transaction.status.head != head:  # a plan that commits reports its warnings
            Journal(repository).mark_announced()
        self._changes.leave(repository, transaction.status, transaction.committed)
        return result
