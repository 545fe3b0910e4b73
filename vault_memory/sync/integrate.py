"""Integrating the remote's history into ours. This runs under the write lock, and never uses the network."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from vault_memory.base import resources
from vault_memory.base.errors import VaultError
from vault_memory.base.hints import command
from vault_memory.base.text import legible, plural
from vault_memory.config.settings import FORMAT_VERSION
from vault_memory.git import filters
from vault_memory.git.direct import blob_id, object_format
from vault_memory.git.message import CommitMessage
from vault_memory.git.objects import Blob, Objects, Tree
from vault_memory.history import origin
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.write import disk, fast_forward, missing
from vault_memory.store.write.transaction import Transaction
from vault_memory.sync import deletions
from vault_memory.sync.deletions import Hold
from vault_memory.sync.merge import name_clashes
from vault_memory.sync.merge.lines import Keep
from vault_memory.sync.merge.trees import FileConflict, Merged, merge
from vault_memory.sync.summary import ChangeSummary

_MAX_LISTED = 10


class FileConflictError(VaultError):
    """Both sides changed the same lines of a file that is not an entry, so nothing was merged."""

    def __init__(self, conflicts: list[FileConflict], guard: Guard) -> None:
        self.paths = [guard.safe_name(conflict.path) for conflict in conflicts]
        super().__init__(
            f"This machine and the remote changed the same lines of {', '.join(self.paths)}. "
            "Your files are untouched and memory still works. Run `vault-memory resolve` to pick a side.",
            conflicts=self.paths,
        )


@dataclass(frozen=True)
class SyncPlan:
    """How to integrate the remote's tip. `undo` can reverse both a replay and a rejoin."""

    theirs: str | None  # the tip, or after a purge its cleaned copy, which is force-pushed
    replay_from: str | None = None  # put our changes since this commit on top of `theirs`, instead of merging
    rejoining: bool = False  # merge a rewritten remote as if it were new, and hold back every deletion


@dataclass(frozen=True)
class Integration:
    before: str  # the old head
    after: str  # the new head
    shared: str  # the commit to push, which is `after` unless deletions are held back
    warnings: list[str] = field(default_factory=list)


def integrate(
    transaction: Transaction, plan: SyncPlan, actor: str, choices: Mapping[str, Keep]
) -> Integration:
    """Fast-forward or merge, holding back deletions if they are many."""
    objects, ours = Objects(transaction.repository), transaction.status.head
    theirs, replay_from = plan.theirs, plan.replay_from
    assert ours
    if theirs is None:
        return Integration(ours, ours, ours)
    bases = [replay_from] if replay_from else objects.merge_bases(ours, theirs)
    hold = Hold.find(objects)
    if bases == [theirs] and not hold:
        return Integration(ours, ours, ours)
    settings = objects.tree(theirs, layout.SETTINGS).get(layout.SETTINGS)
    if settings:
        _check_format(objects.read(settings))
    filters.refuse(transaction.repository, objects.difference(ours, theirs))
    if settings and not bases and _is_unused(objects, ours):
        bases = [ours]
    adopting = bool(replay_from or (hold and hold.adopting))
    # A remote that shares no commit with us never chose to delete anything.
    hold_all = plan.rejoining or bool(replay_from and not objects.merge_bases(ours, theirs))
    integrator = _Integrator(objects, transaction.guard, actor, ours, theirs, bases, hold, adopting, hold_all)
    integration = integrator.commits(choices)
    if replay_from or plan.rejoining:
        integration = integrator.made_undoable(integration)
    fast_forward.advance(transaction, objects, integration.after)
    return integration


@dataclass
class _Integrator:
    """Makes the commits of one integration. No ref or file changes."""

    objects: Objects
    guard: Guard
    actor: str
    ours: str
    theirs: str
    bases: list[str]
    hold: Hold | None
    adopting: bool  # our history must not reach the remote, which has replaced it
    hold_all: bool  # hold back even a single deletion

    def __post_init__(self) -> None:
        self._local, self._remote = self.objects.tree(self.ours), self.objects.tree(self.theirs)
        self._same_name = partial(disk.confuses, self.objects.repository)
        self._warnings: list[str] = []

    def commits(self, choices: Mapping[str, Keep]) -> Integration:
        if self.bases == [self.ours]:
            merged = Merged(self._remote)
        else:
            base = base_of(self.objects, self.bases, self._local, self._remote, self.hold)
            merged = merge(base, self._local, self._remote, self.objects, choices)
        if merged.conflicts:
            raise FileConflictError(merged.conflicts, self.guard)
        self._warn(merged.restored, "was deleted on one machine and edited on another. It was kept.")
        self._warn(merged.copied, "was changed on two machines. The other version is beside it.")
        held = self._deletions_to_hold(merged.tree)
        shared, tree = self._rename_clashes(self._shared_commit(merged.tree, holding=bool(held)), merged.tree)
        after = self._hold_commit(shared, tree, held) if held else shared
        return Integration(self.ours, after, shared, self._warnings)

    def made_undoable(self, integration: Integration) -> Integration:
        """Add an empty commit that names the old head, from which `undo` restores what was changed."""
        after, shared = integration.after, integration.shared
        if not any(old for old, _ in self.objects.difference(self.ours, after).values()):
            return integration
        commit = self._commit([after], {}, "Adopt the remote's history", "adopt", f"Replaces: {self.ours}")
        origin.remember(self.objects.repository, commit)
        return replace(integration, after=commit, shared=commit if shared == after else shared)

    def _deletions_to_hold(self, merged: Tree) -> dict[str, Blob]:
        dropped = deletions.dropped(self.objects, self._local, merged, self.hold)
        if dropped:
            deliberate = deletions.deliberately_deleted(self.objects, self.theirs, f"^{self.ours}")
            dropped = {path: blob for path, blob in dropped.items() if deliberate.isdisjoint((path, blob.id))}
        earlier = set(self.hold.files.values()) if self.hold else set()
        new = [path for path, blob in dropped.items() if blob not in earlier]
        if missing.is_many(new, self._local) or (self.hold_all and missing.count(new)):
            return dropped
        if self.adopting and not (self.hold and self.hold.adopting):
            self._warn(
                new, f"is gone from the remote, and now from here. `{command('undo')}` brings it back."
            )
        return {path: blob for path, blob in dropped.items() if blob in earlier}

    def _shared_commit(self, tree: Tree, *, holding: bool) -> str:
        """Return a commit of the merged tree that descends from the remote's tip."""
        ours, theirs = self.ours, self.theirs
        if tree == self._remote and (self.bases == [ours] or self.adopting or holding):
            return theirs
        if self.adopting:
            return self._sync_commit([theirs], self._remote, tree, "Replay unsynced work")
        if tree == self._local and self.bases == [theirs]:
            return ours
        return self._sync_commit([ours, theirs], self._local, tree, "Merge from the remote")

    def _rename_clashes(self, commit: str, tree: Tree) -> tuple[str, Tree]:
        """Rename, for every machine, the paths that this disk cannot tell apart."""
        here = map(self.objects.repository.spelling().of, self._local)
        renames = name_clashes.renames(tree, here, self._same_name)
        if not renames:
            return commit, tree
        self._warn(
            [f"{path} is now {new}" if new else f"{path} was a copy" for path, new in renames.items()],
            "(this disk cannot tell its name from another).",
        )
        renamed = _renamed(tree, renames)
        subject = "Rename paths that differ only in case or Unicode form"
        return self._commit([commit], _changes(tree, renamed), subject, "rename"), renamed

    def _hold_commit(self, shared: str, tree: Tree, held: Tree) -> str:
        """Return the hold, which is a commit that has the held files as well as the shared ones."""
        if self.hold and (self.hold.shared, self.hold.files) == (shared, held):
            return self.ours
        files = dict(tree)
        for path, blob in held.items():
            files[name_clashes.numbered(path, {*files, *held}.__contains__) if path in tree else path] = blob
        with_held = _renamed(files, name_clashes.renames(files, tree, self._same_name))
        subject = f"Hold back the deletion of {plural(len(held), 'file')}"
        trailers = [f"{deletions.ADOPTING}: yes"] if self.adopting else []
        changes = _changes(self._local, with_held)
        return self._commit([self.ours, shared], changes, subject, deletions.HOLD, *trailers)

    def _sync_commit(self, parents: list[str], old: Tree, new: Tree, what: str) -> str:
        """Commit the tree `new`, where `old` is the first parent's tree."""
        changes = _changes(old, new)
        summary = ChangeSummary.of({path: (old.get(path), changes[path]) for path in changes}, self.guard)
        return self._commit(parents, changes, f"{what}: {summary}" if summary else what, "sync")

    def _commit(
        self, parents: list[str], changes: dict[str, Blob | None], subject: str, action: str, *trailers: str
    ) -> str:
        message = CommitMessage(subject=subject, action=action, actor=self.actor, trailers=trailers)
        return self.objects.commit(parents, changes, message)

    def _warn(self, paths: list[str], what: str) -> None:
        self._warnings += [f"{self.guard.safe_name(path)} {what}" for path in paths[:_MAX_LISTED]]
        if len(paths) > _MAX_LISTED:
            self._warnings.append(f"The same goes for {plural(len(paths) - _MAX_LISTED, 'more file')}.")


def base_of(objects: Objects, bases: list[str], local: Tree, remote: Tree, hold: Hold | None) -> Tree:
    """Return the merge base's files. Held files count, since the remote deleted them."""
    if not bases:  # two vaults that were created separately have only the starter files in common
        shared = local.keys() & remote.keys()
        return {path: objects.store(data) for path, data in _starter_files().items() if path in shared}
    # After criss-cross merges only what every base agrees on is safe to call unchanged.
    first, *others = map(objects.tree, bases)
    base = dict(set(first.items()).intersection(*(other.items() for other in others))) if others else first
    return hold.files | base if hold else base


def _changes(old: Tree, new: Tree) -> dict[str, Blob | None]:
    return {path: new.get(path) for path, _ in old.items() ^ new.items()}


def _renamed(tree: Tree, renames: Mapping[str, str | None]) -> Tree:
    return {new: blob for path, blob in tree.items() if (new := renames.get(path, path))}


def _starter_files() -> dict[str, bytes]:
    folder = resources.TEMPLATES / "vault"
    return {file.name.replace("dot-", "."): file.read_bytes() for file in folder.iterdir()}


def _is_unused(objects: Objects, commit: str) -> bool:
    """Return whether the vault has only its first commit, with the starter files unchanged."""
    algorithm = object_format(objects.repository.work_tree)
    starter = {path: Blob(blob_id(data, algorithm)) for path, data in _starter_files().items()}
    return len(objects.commits(commit, limit=2)) == 1 and objects.tree(commit) == starter


def _check_format(settings: bytes) -> None:
    with suppress(ValueError, TypeError, RecursionError):
        if tomllib.loads(legible(settings)).get("format", 0) > FORMAT_VERSION:
            raise VaultError("The remote's vault has a newer format. Upgrade vault-memory, then sync again.")
