"""One turn at talking to the remote: choosing it, fetching from it and pushing to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from vault_memory.entry import now, timestamp
from vault_memory.errors import VaultError, explaining_os_errors
from vault_memory.git import locks, remote
from vault_memory.git.objects import Objects
from vault_memory.git.remote import Network, Remote
from vault_memory.git.repository import BRANCH, Repository
from vault_memory.locking import locked
from vault_memory.scanner import history
from vault_memory.store import Store, layout
from vault_memory.store.writer import exclusive
from vault_memory.sync.joining import HeldError
from vault_memory.sync.state import noting

MERGED = "refs/vault-memory/merged"
"""The remote's tip as last merged or pushed. A plain `git fetch` moves the tracking ref, but not this."""


@dataclass(frozen=True)
class Link:
    store: Store
    objects: Objects
    network: Network
    remote: Remote

    def fetch(self) -> str | None:
        """Give the remote's tip, or None if it has none yet."""
        self.network.fetch(self.remote)
        return self.objects.resolve(self.remote.tracking)

    def push(self, commit: str, published: str | None, replacing: str | None = None) -> None:
        """Scan what `commit` has beyond `published`, then push it."""
        if reason := history.refusal(self.objects.git, commit, published, self.store.guard):
            raise VaultError(f"Nothing was pushed. {reason}")
        self.network.push(self.remote, commit, replacing=replacing)
        self.objects.set_refs({MERGED: commit, self.remote.tracking: commit})


@contextmanager
def turn(store: Store) -> Iterator[Repository]:
    """Keep other syncs and purges out. Writes go on, because this is not the write lock."""
    repository = Repository(store.home.vault)
    patience = 2 * store.config.sync_timeout_ms / 1000 + 10
    with explaining_os_errors(), locked(repository.git_dir / "vault-memory" / "sync-lock", patience):
        with exclusive(store.home) as locked_repository:
            locks.clear_leftovers(locked_repository)  # a killed fetch leaves one that fails the next
        yield repository


@contextmanager
def linked(store: Store, url: str | None = None, *, attended: bool = True) -> Iterator[Link]:
    """Take a turn with the remote, which `url` changes for good. How it ends is noted for `status`."""
    with turn(store) as repository:
        network = Network(repository, store.config.sync_timeout_ms / 1000, attended)
        where = remote.configured(store.home.vault)
        if url is not None:
            where = _connect(network, where, remote.address(url))
        if where is None:
            raise VaultError(
                "This vault has no remote. Create an empty private repository, "
                "then run `vault-memory sync --remote URL`."
            )
        try:
            with explaining_os_errors():
                yield Link(store, Objects(repository), network, where)
        except Exception as error:
            with noting(store.home) as notes:
                notes.failure = str(error if isinstance(error, VaultError) else VaultError.unexpected(error))
                notes.held = error.paths if isinstance(error, HeldError) else notes.held
            raise
        with noting(store.home) as notes:
            notes.last_sync, notes.failure = timestamp(now().replace(microsecond=0)), None
            notes.held, notes.choices = [], {}


def _connect(network: Network, old: Remote | None, url: str) -> Remote:
    """Save a remote only once it has answered, so that a typing slip does not replace one that works."""
    if old and old.url == url:
        return old
    refs, default = network.refs(url)
    names = (BRANCH, default, "master")
    branch = next((name for name in names if name and f"refs/heads/{name}" in refs), BRANCH)
    new = Remote(old.name if old else "origin", url, branch)

    objects, trial = Objects(network.repository), replace(new, name="vault-memory-trial")
    try:
        network.fetch(trial, saved=False)
        tip = objects.resolve(trial.tracking)
    finally:
        objects.set_refs({ref: None for ref in objects.refs() if ref.startswith(trial.tracking)})
    files = objects.tree(tip) if tip else {}
    foreign = (path for path in files if not layout.belongs(path) and not path.startswith("LICEN"))
    if layout.SETTINGS not in files and any(foreign):
        raise VaultError(
            f"{new.shown} holds something other than a vault, so your memory was not sent there. "
            "Give an empty private repository, or one that another machine syncs to."
        )
    objects.set_refs({MERGED: None, new.tracking: tip})
    remote.configure(network.repository, new)
    return new
