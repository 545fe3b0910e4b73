"""Noticing that the vault is not on the branch where its memory belongs."""

from pathlib import Path

from vault_memory.base.text import one_line
from vault_memory.git.environment import ask
from vault_memory.git.repository import BRANCH
from vault_memory.scanner import redact


def warning(work_tree: Path, branch: str | None) -> str | None:
    """Say that `branch`, the one that is checked out, is a side branch. Give None if it is the vault's own.

    That is the one that tracks a remote, or else main, or else master, or else the only one.
    A `branch` of None is a detached HEAD.
    """
    if branch is None:
        return detached(work_tree)
    if branch == BRANCH:
        return None
    fields = "--format=%(refname:lstrip=2) %(upstream)"
    listing = ask(work_tree, "--git-dir=.git", "for-each-ref", fields, "refs/heads") or ""
    upstreams = dict(line.partition(" ")[::2] for line in listing.splitlines())
    own = max(
        upstreams,
        key=lambda name: (
            upstreams[name].startswith("refs/remotes/"),
            *(name == preferred for preferred in (BRANCH, "master", branch)),
        ),
        default=branch,
    )
    if branch == own or branch not in upstreams:
        return None
    side, main = (one_line(redact(name), 80) for name in (branch, own))
    return (
        f"The vault is on the branch {side}, so what is saved now is not on {main}, and disappears when you "
        f"switch back. To keep it, run `git switch {main}` and `git merge {side}` in {work_tree}."
    )


def detached(work_tree: Path) -> str:
    return f"{work_tree} is on no branch, where a commit would be lost. There, run `git switch {BRANCH}`."
