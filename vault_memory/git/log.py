"""Reading history: commits, the files that they changed, and those files' bytes.

Commands are chosen so that no setting of the owner's changes the output or runs a program.
Unlike `objects`, which serves writes, it never imports GitPython.
"""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.git.environment import ask
from vault_memory.git.objects import Blob
from vault_memory.scanner import commits as history

_TRAILER = re.compile(r"^([A-Z][a-z]+): (.+)$", re.MULTILINE)
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_FORMAT = "%x00%H%x00%P%x00%an%x00%at%x00%B"
# Reflog messages of the commands that make a commit, and of a rebase that replays one.
_COMMITTING = r"^(commit|revert|cherry-pick|am)[ :]|^[^:]* \((pick|continue|reword|edit|squash|fixup)\):"
_REGULAR_FILE = "100"


@dataclass(frozen=True)
class Commit:
    """One of ours, or one made with plain git. Its texts are unscanned, so mask them before showing."""

    id: str
    parents: tuple[str, ...]
    author: str
    time: datetime
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def prose(self) -> str:
        """The message without our trailers."""
        return self.message.rpartition("\n\n")[0] if self.action else self.message

    @property
    def action(self) -> str | None:
        """None for a commit made with plain git."""
        return self.trailer("Action")

    @property
    def actor(self) -> str:
        return self.trailer("Actor") or self.author

    @property
    def session(self) -> str | None:
        return self.trailer("Session")

    @property
    def replaces(self) -> str | None:
        """The head that a `sync --adopt` or a confirmed mass deletion replaced. It need not be a parent."""
        return next(filter(_OBJECT_ID.fullmatch, self.trailers("Replaces")), None)

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    def trailer(self, key: str) -> str | None:
        return next(iter(self.trailers(key)), None)

    def trailers(self, key: str) -> list[str]:
        return [value for name, value in self._trailers if name == key]

    @cached_property
    def _trailers(self) -> list[tuple[str, str]]:
        _, gap, last_paragraph = self.message.rpartition("\n\n")
        return _TRAILER.findall(last_paragraph) if gap else []


@dataclass(frozen=True)
class FileChange:
    """A path with its blob before and after a commit. A link counts as no file."""

    path: str
    old: Blob | None
    new: Blob | None


def commits(work_tree: Path, *selection: str) -> list[Commit]:
    """Give the commits that `git rev-list` selects, newest first and never before their children."""
    options = ("--date-order", "--ignore-missing", "--encoding=UTF-8", f"--format={_FORMAT}")
    return _parsed(_ask(work_tree, "rev-list", *options, *selection))


def committed_here(work_tree: Path) -> list[Commit]:
    """Give the commits that HEAD's reflog says were made in this repository."""
    # Only `git log` can filter a reflog. This format has the heading that rev-list always prints.
    options = ("--no-show-signature", "--encoding=UTF-8", f"--format=commit %H%n{_FORMAT}")
    selection = ("--walk-reflogs", "--extended-regexp", f"--grep-reflog={_COMMITTING}", "HEAD", "--")
    return _parsed(_ask(work_tree, "log", "--ignore-missing", *options, *selection))


def unsent(work_tree: Path) -> set[str]:
    """Give the ids of the branch's own commits, leaving out merged ones, that no remote is known to have."""
    return set(_ask(work_tree, "rev-list", "--first-parent", "HEAD", "--not", "--remotes", "--").split())


def changes(work_tree: Path, of: Iterable[Commit]) -> dict[str, list[FileChange]]:
    """Map each commit's id to what it changed. A merge changed only what none of its parents had."""
    # Git compares each commit with the parents that follow it on its line.
    lines = {commit.id: " ".join([commit.id, *commit.parents]) for commit in of}
    found: dict[str, list[FileChange]] = {commit: [] for commit in lines}
    for version in history.versions(partial(_git, work_tree), [*lines.values()]) if found else ():
        sides = [*version.before, (version.blob, version.mode)]
        *olds, new = (Blob(blob, mode) if mode.startswith(_REGULAR_FILE) else None for blob, mode in sides)
        old = next(filter(None, olds), None)
        if (old and old.id) != (new and new.id):
            found[version.commit].append(FileChange(version.path, old, new))
    return found


def uncommitted(work_tree: Path) -> dict[str, str]:
    """Map each path that is gone or may have been edited since the last commit to its blob in that."""
    fields = _ask(work_tree, "diff-index", "--raw", "-z", "--no-renames", "HEAD", "--").split("\0")
    listed = zip(fields[::2], fields[1::2], strict=False)
    return {path: sides.split()[2] for sides, path in listed if sides.startswith(f":{_REGULAR_FILE}")}


def blobs(work_tree: Path, ids: Collection[str], most_bytes: int = limits.FILE_BYTES) -> dict[str, bytes]:
    """Give the bytes of these blobs, leaving out any that is missing or too large."""
    if not ids:
        return {}
    listing = _ask(work_tree, "cat-file", "--batch-check", stdin="\n".join([*ids, ""]).encode())
    rows = map(str.split, listing.splitlines())
    wanted = [row[0] for row in rows if row[1] == "blob" and int(row[2]) <= most_bytes]
    return dict(history.read_objects(partial(_git, work_tree), wanted))


def tips(work_tree: Path, folder: str) -> dict[str, str]:
    """Map the NAME of each branch `folder/NAME` to its commit."""
    listing = _ask(
        work_tree, "for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", f"refs/heads/{folder}/"
    )
    return dict(line.split(" ") for line in listing.split("\n") if line)


def resolve(work_tree: Path, name: str) -> str | None:
    """Give the id of whatever git knows by `name`."""
    if "\0" in name:
        return None
    return ask(work_tree, "--git-dir=.git", "rev-parse", "--verify", "--quiet", "--end-of-options", name)


def _parsed(listing: str) -> list[Commit]:
    fields = listing.split("\0")[1:]
    found = []
    for start in range(0, len(fields), 5):
        commit, parents, author, seconds, message = fields[start : start + 5]
        if start + 5 < len(fields):
            message = message.rpartition("\ncommit ")[0]  # the heading of the next one
        found.append(Commit(commit, tuple(parents.split()), author, _moment(seconds), message.strip()))
    return found


def _git(work_tree: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return os.fsencode(_ask(work_tree, *arguments, stdin=stdin) + "\n")


def _ask(work_tree: Path, *arguments: str, stdin: bytes = b"") -> str:
    answer = ask(work_tree, "--git-dir=.git", *arguments, stdin=stdin)
    if answer is None:
        raise VaultError(f"Git cannot read the history in {work_tree}. Run `vault-memory doctor`.")
    return answer


def _moment(seconds: str) -> datetime:
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):  # git stores whatever date it is given
        return datetime.fromtimestamp(0, UTC)
