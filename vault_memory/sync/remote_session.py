"""One turn at talking to the remote: choosing it, fetching from it and pushing to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from vault_memory.base.dates import now, timestamp
from vault_memory.base.errors import VaultError, explaining_os_errors
from vault_memory.base.process import locked
from vault_memory.git import attributes, config_backup, durability, locks, remote
from vault_memory.git.objects import Objects
from vault_memory.git.remote import MERGED, Network, Remote
from vault_memory.git.repository import BRANCH, Repository
from vault_memory.scanner import commits
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.write.prepare import exclusive
from vault_memory.sync.integrate import HeldError
from vault_memory.sync.state import noting

USUAL_BRANCHES = (BRANCH, "master")

_TRIAL = "refs/vault-memory/trial"


@dataclass(frozen=True)
class RemoteSession:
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
        if reason := commits.refusal(self.objects.git, commit, published, self.store.guard):
            raise VaultError(f"Nothing was pushed. {reason}")
        self.network.push(self.remote, commit, replacing=replacing)
        self.objects.set_refs({MERGED: commit, self.remote.tracking: commit})


@contextmanager
def turn(store: Store) -> Iterator[Repository]:
    """Keep other syncs and purges out. Writes go on, because this is not the write lock."""
    repository = Repository(store.vault.root)
    patience = 2 * store.config.sync_timeout_ms / 1000 + 10
    with explaining_os_errors(), locked(repository.state.sync_lock, patience):
        with exclusive(store.vault) as locked_repository:
            locks.clear_leftovers(locked_repository)  # a killed fetch leaves one that fails the next
            durability.drop_blank_refs(locked_repository)
            attributes.keep_bytes(locked_repository)
        yield repository


@contextmanager
def linked(store: Store, url: str | None = None, *, attended: bool = True) -> Iterator[RemoteSession]:
    """Take a turn with the remote, which `url` changes for good. How it ends is noted for `status`."""
    with turn(store) as repository:
        network, objects = _network(store, repository, attended), Objects(repository)
        if not repository.head():  # a plain clone of an empty repository
            store.write(lambda _: None)
        where = remote.configured(store.vault.root)
        typed = None if url is None else remote.address(url)
        is_new = typed is not None and typed != (where and where.url)
        if typed and is_new:
            where = _connect(network, where, typed)
        if where is None:
            raise VaultError(
                "This vault has no remote. Create an empty private repository, "
                "then run `vault-memory sync --remote URL`."
            )
        try:
            with explaining_os_errors():
                if not is_new and not objects.resolve(MERGED):  # it may have been added with plain git
                    where = _connect(network, where, where.url)
                yield RemoteSession(store, objects, network, where)
                durability.flush(repository)
        except Exception as error:
            with noting(store.vault) as notes:
                notes.failure = str(error if isinstance(error, VaultError) else VaultError.unexpected(error))
                notes.held = error.paths if isinstance(error, HeldError) else notes.held
            raise
        config_backup.save(repository)
        with noting(store.vault) as notes:
            notes.last_sync, notes.failure = timestamp(now().replace(microsecond=0)), None
            notes.held, notes.choices = [], {}


def look(store: Store) -> None:
    """Fetch, if there is a remote, and merge nothing."""
    if where := remote.configured(store.vault.root):
        with turn(store) as repository:
            _network(store, repository, attended=True).fetch(where)


def _network(store: Store, repository: Repository, attended: bool) -> Network:
    return Network(repository, store.config.sync_timeout_ms / 1000, attended)


def _connect(network: Network, old: Remote | None, url: str) -> Remote:
    """Save a remote only once it has answered, so that a typing slip does not replace one that works."""
    trial = old if old and old.url == url else Remote(url, url, BRANCH)
    refs, default = network.refs(trial)
    branches = (name for name in (trial.branch, *USUAL_BRANCHES, default) if f"refs/heads/{name}" in refs)
    trial = replace(trial, branch=next(branches, None) or trial.branch)

    objects, tip = Objects(network.repository), None
    if trial.ref in refs:
        network.fetch(trial, _TRIAL)
        tip = objects.resolve(_TRIAL)
        objects.set_refs({_TRIAL: None})
    if tip:
        require_vault(objects, trial, tip)
    new = replace(trial, name=old.name if old else "origin")
    objects.set_refs({MERGED: None, new.tracking: tip})
    remote.configure(network.repository, new)
    return new


def require_vault(objects: Objects, where: Remote, tip: str) -> None:
    """Refuse a remote that is neither a vault nor a new repository."""
    files = objects.tree(tip)
    if layout.SETTINGS not in files and not all(map(_may_start_a_vault, files)):
        raise VaultError(
            f"{where.shown} holds something other than a vault, so your memory was not sent there. "
            "Give an empty private repository, or one that another machine syncs to."
        )


def _may_start_a_vault(path: str) -> bool:
    """A host offers to put a README and a licence in a new repository."""
    has_place = layout.in_known_folder(path) or layout.in_skills(path) or layout.is_own_file(path)
    return has_place or path.startswith("LICEN")
