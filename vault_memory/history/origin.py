"""Telling the commits that were made on this machine from those that a sync brought in.

Dates cannot tell, because clocks differ, and parents cannot, because a sync may fast-forward to
another machine's merge. Git's reflog can: it records how each commit came to be HEAD.
"""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from vault_memory.base.files import replace_file
from vault_memory.git import log
from vault_memory.git.environment import git_dir
from vault_memory.git.log import Commit
from vault_memory.git.repository import Repository


def made_here(vault: Path, history: Sequence[Commit]) -> list[Commit]:
    """Give the commits of `history` that this machine made, in the same order."""
    known = _fingerprints(vault)
    # Some git clients write no reflog, but a commit that no remote has can only be ours.
    unsent = log.unsent(vault)
    return [commit for commit in history if commit.id in unsent or _fingerprint(commit) in known]


def remember(repository: Repository, *commits: str) -> None:
    """Save what the reflog knows, before a purge or a repair empties it. Hold the write lock.

    `commits` were also made here, by a sync, which the reflog would take for another machine's.
    """
    vault = repository.work_tree
    also = log.commits(vault, "--no-walk", *commits, "--") if commits else []
    known = _fingerprints(vault).union(map(_fingerprint, also))
    replace_file(_file(vault), "".join(f"{line}\n" for line in sorted(known)).encode())


def _fingerprints(vault: Path) -> set[str]:
    file = _file(vault)
    remembered = file.read_bytes().decode(errors="replace").split() if file.exists() else []
    return {*remembered, *map(_fingerprint, log.committed_here(vault))}


def _fingerprint(commit: Commit) -> str:
    """Identify a commit by what survives a rewrite of history, and by none of its text."""
    facts = (commit.time.timestamp(), commit.author, commit.action, commit.trailers("Id"))
    return sha256(ascii(facts).encode()).hexdigest()[:16]


def _file(vault: Path) -> Path:
    return git_dir(vault) / "vault-memory" / "own-commits"
