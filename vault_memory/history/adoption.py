"""The last `sync --adopt`, as a change that `undo` can reverse.

Adopting moves the branch to another history, so no commit on the branch holds what it changed.
A commit on a local ref does: its parent is the old head, and its files are the new head's.
"""

from collections.abc import Sequence
from pathlib import Path

from vault_memory.git import log
from vault_memory.git.log import Commit
from vault_memory.git.message import Message
from vault_memory.git.objects import Objects

REF = "refs/vault-memory/adopted"
ACTION = "adopt"

_NEW_HEAD = "Head"


def record(objects: Objects, before: str, after: str, actor: str) -> None:
    """Note that the branch moves from `before` to `after`. Never record a purge: this keeps the old text."""
    message = Message(
        subject="Adopt the remote's history", action=ACTION, actor=actor, trailers=(f"{_NEW_HEAD}: {after}",)
    )
    changes = {path: new for path, (_, new) in objects.difference(before, after).items()}
    objects.set_refs({REF: objects.commit([before], changes, message)})


def inserted(vault: Path, history: Sequence[Commit]) -> list[Commit]:
    """Give `history` with the last adoption in its place, just after the head that it adopted."""
    commits = list(history)
    for adoption in log.commits(vault, "-1", REF, "--"):
        ids = [commit.id for commit in commits]
        if (head := adoption.trailer(_NEW_HEAD)) in ids:
            commits.insert(ids.index(head), adoption)
    return commits
