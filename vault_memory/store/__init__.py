"""The only reader and writer of the vault's files."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from vault_memory import config
from vault_memory.base import resources
from vault_memory.base.errors import VaultError, explaining_os_errors
from vault_memory.base.files import flush
from vault_memory.base.git_plumbing import GitError
from vault_memory.base.paths import PERSONAL, Home
from vault_memory.base.process import locked
from vault_memory.base.progress import Progress, silent
from vault_memory.config import Config
from vault_memory.git import hooks
from vault_memory.git.repository import Repository
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.read.reader import Reader, View
from vault_memory.store.worktree import WorkTree
from vault_memory.store.write.status_cache import StatusCache

if TYPE_CHECKING:
    from vault_memory.store.write.transaction import Transaction

T = TypeVar("T")

_ATTEMPTS = 3


class Store:
    """One vault of a home. It keeps nothing that an editor or another process could make stale."""

    def __init__(self, home: Home, progress: Progress = silent, *, name: str = PERSONAL) -> None:
        self.home = home
        self.vault = home.vault(name)
        self.progress = progress
        self.tree = WorkTree(self.vault.root)
        self.reader = Reader(self.vault, progress)
        self._changes = StatusCache(self.tree)

    @property
    def config(self) -> Config:
        return config.load(self.home.config, self.vault.root / layout.SETTINGS)

    @property
    def guard(self) -> Guard:
        return Guard.load(self.home.allowed)

    def prepare(self) -> None:
        """Create the home on first use. Later, put back missing hooks, as after a clone."""
        repository = Repository(self.vault.root)
        if self.vault.root.is_dir() and not os.access(self.vault.root, os.W_OK):
            return  # a read-only vault is read as it is, and a write would say why it fails
        with explaining_os_errors():
            self.vault.create()
            if not repository.git_dir.exists():
                with suppress(FileExistsError), self.home.config.open("x", encoding="utf-8") as file:
                    file.write(resources.template("config.toml"))
                flush([self.home.config, self.home.root])
                self.write(lambda _: None, hand_edits=False)
            self._settle()
            if not hooks.in_place(repository):
                from vault_memory.store.write.writer import exclusive

                # Reading goes on without them; a write would insist, and say why.
                with suppress(OSError, VaultError), exclusive(self.vault) as locked_repository:
                    hooks.install(locked_repository, self.home.allowed)

    def read(self, question: Callable[[View], T]) -> T:
        """Answer from the files as they are now."""
        with explaining_os_errors():
            self._settle()
            return self.reader.read(question, self.guard)

    def _settle(self) -> None:
        """Settle a write that was killed, whose files would otherwise pass for hand edits."""
        repository = Repository(self.vault.root)
        record = repository.state.journal / "record.json"
        if not record.exists():
            return
        # If the writer is still at work, or settling fails, reading goes on. A write would say why.
        with suppress(OSError, VaultError), locked(repository.state.write_lock, 0) as lock:
            if record.exists():
                from vault_memory.store.write.writer import settle

                settle(self.vault, Repository(self.vault.root, lock))

    def write(self, plan: Callable[[Transaction], T], *, hand_edits: bool = True) -> T:
        """Run `plan` in a transaction, after committing the owner's edits.

        If the owner saves a file that the plan is changing, the plan runs again on the new text.
        """
        from vault_memory.git import repack
        from vault_memory.store.write.journal import ChangedMeanwhileError
        from vault_memory.store.write.writer import writable

        with explaining_os_errors(), writable(self.vault, self.config) as repository:
            repack.start_if_due(repository, self.vault)
            for _ in range(_ATTEMPTS - 1):
                with suppress(ChangedMeanwhileError):
                    return self._attempt(repository, plan, hand_edits)
            return self._attempt(repository, plan, hand_edits)

    def _attempt(self, repository: Repository, plan: Callable[[Transaction], T], hand_edits: bool) -> T:
        from vault_memory.store.write.journal import Journal
        from vault_memory.store.write.transaction import Transaction
        from vault_memory.store.write.writer import begin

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
