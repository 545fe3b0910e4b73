"""Distinguishing the commits that were made on this machine from those that a sync brought in.

Dates are no evidence, because clocks differ. Nor are parents, because a sync may fast-forward to
another machine's merge. Git's reflog records how each commit became HEAD, so it is used instead.
"""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from vault_memory.base import records
from vault_memory.git import log
from vault_memory.git.log import Commit
from vault_memory.git.repository import Repository


def made_here(vault: Path, history: Sequence[Commit]) -> list[Commit]:
    """Return the commits of `history` that this machine made, in the same order."""
    known = records.read_set(Repository(vault).state.own_commits)
    known.update(map(_fingerprint, log.committed_here(vault)))
    # Some git clients write no reflog, but a commit that no remote has can only be ours.
    unsent = log.unsent(vault)
    return [commit for commit in history if commit.id in unsent or _fingerprint(commit) in known]


def remember(repository: Repository, *commits: str) -> None:
    """Save the reflog's list before a purge or a repair empties it. The caller holds the write lock.

    `commits` are added to it. A sync made them here, but in the reflog they look like another machine's.
    """
    vault = repository.work_tree
    also = log.commits_by_id(vault, commits)
    records.add_to_set(repository.state.own_commits, map(_fingerprint, [*log.committed_here(vault), *also]))


def _fingerprint(commit: Commit) -> str:
    """Identify a commit by what survives a rewrite of history, and by none of its text."""
    facts = (commit.time.timestamp(), commit.author, commit.action, commit.trailers("Id"))
    return sha256(ascii(facts).encode()).hexdigest()[:16]
