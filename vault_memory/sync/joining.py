"""Joining the remote's history to ours. It runs under the write lock, and never uses the network."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from vault_memory import resources
from vault_memory.config import FORMAT_VERSION
from vault_memory.errors import VaultError
from vault_memory.git.dates import blob_id
from vault_memory.git.message import Message
from vault_memory.git.objects import Blob, Objects, Tree
from vault_memory.scanner.guard import Guard
from vault_memory.store import checkout, layout
from vault_memory.store.transaction import Transaction
from vault_memory.sync.lines import Keep
from vault_memory.sync.merge import Held, Merged, merge
from vault_memory.sync.summary import Changes
from vault_memory.text import legible


class HeldError(VaultError):
    def __init__(self, held: list[Held], guard: Guard) -> None:
        self.paths = [guard.shown(item.path) for item in held]
        super().__init__(
            f"This machine and the remote changed the same lines of {', '.join(self.paths)}. "
            "Your files are untouched and memory still works. Run `vault-memory resolve` to pick a side.",
            conflicts=self.paths,
        )


@dataclass(frozen=True)
class Joined:
    before: str
    after: str
    restored: list[str] = field(default_factory=list)


def join(
    transaction: Transaction,
    theirs: str,
    actor: str,
    choices: Mapping[str, Keep],
    replay_from: str | None = None,
) -> Joined:
    """Fast-forward or merge. With `replay_from`, only our changes since then are put on top of `theirs`."""
    objects, ours = Objects(transaction.repository), transaction.status.head
    assert ours
    bases = [replay_from] if replay_from else objects.merge_bases(ours, theirs)
    if bases == [theirs]:
        return Joined(ours, ours)
    settings = objects.tree(theirs, layout.SETTINGS).get(layout.SETTINGS)
    if settings:
        _check_format(objects.read(settings))
    if bases == [ours] or (settings and not bases and _is_unused(objects, ours)):
        checkout.advance(transaction, objects, theirs)
        return Joined(ours, theirs)

    merged = merge_commits(objects, ours, theirs, bases, choices)
    if merged.held:
        raise HeldError(merged.held, transaction.guard)
    parents = [theirs] if replay_from else [ours, theirs]
    before = objects.tree(parents[0])
    difference = {
        path: (before.get(path), merged.tree.get(path)) for path, _ in before.items() ^ merged.tree.items()
    }
    commit = theirs
    if difference or not replay_from:
        what = "Replay unsynced work" if replay_from else "Merge from the remote"
        summary = Changes.of(difference, transaction.guard)
        subject = what if summary == Changes() else f"{what}: {summary}"
        changes = {path: new for path, (_, new) in difference.items()}
        commit = objects.commit(parents, changes, Message(subject=subject, action="sync", actor=actor))
    checkout.advance(transaction, objects, commit)
    return Joined(ours, commit, merged.restored)


def merge_commits(
    objects: Objects, ours: str, theirs: str, bases: list[str], choices: Mapping[str, Keep]
) -> Merged:
    local, remote = objects.tree(ours), objects.tree(theirs)
    if bases:
        # After criss-cross merges only what every base agrees on is safe to call unchanged.
        first, *others = map(objects.tree, bases)
        base = (
            dict(set(first.items()).intersection(*(other.items() for other in others))) if others else first
        )
    else:
        base = _starter(objects, local, remote)
    return merge(base, local, remote, objects, choices)


def _starter(objects: Objects, local: Tree, remote: Tree) -> dict[str, Blob]:
    """Two vaults that were created apart still began with the same files."""
    return {
        path: objects.store(data)
        for path, data in _starter_files().items()
        if path in local and path in remote
    }


def _starter_files() -> dict[str, bytes]:
    return {
        file.name.replace("dot-", "."): file.read_bytes()
        for file in (resources.TEMPLATES / "vault").iterdir()
    }


def _is_unused(objects: Objects, commit: str) -> bool:
    starter = {path: Blob(blob_id(data)) for path, data in _starter_files().items()}
    return len(objects.commits("-2", commit)) == 1 and objects.tree(commit) == starter


def _check_format(settings: bytes) -> None:
    with suppress(ValueError, TypeError, RecursionError):
        if tomllib.loads(legible(settings)).get("format", 0) > FORMAT_VERSION:
            raise VaultError("The remote's vault has a newer format. Upgrade vault-memory, then sync again.")
