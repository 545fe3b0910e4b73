"""The vault's repository, driven through GitPython."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault_memory.errors import VaultError
from vault_memory.files import flush
from vault_memory.git import environment
from vault_memory.scanner import redact
from vault_memory.text import printable

if TYPE_CHECKING:
    from git import Git

BRANCH = "main"

_SETTINGS = (
    f"core.excludesFile={os.devnull}",
    f"core.attributesFile={os.devnull}",
    "core.fsmonitor=false",
    "core.safecrlf=false",
    "core.fsync=committed",
    "commit.gpgSign=false",
    # Git's own housekeeping would detach, and hold our lock while it ran.
    "gc.auto=0",
    "maintenance.auto=false",
)
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class GitError(VaultError):
    """Git refused or failed."""


@dataclass(frozen=True)
class Status:
    head: str | None  # None before the first commit
    branch: str | None  # None when detached
    staged: Mapping[str, str]  # path -> A, M or D, against HEAD
    unstaged: Mapping[str, str]  # the same, against the index
    ignored: frozenset[str]


class Repository:
    def __init__(self, work_tree: Path, lock: int | None = None) -> None:
        """`lock` is a descriptor for every git process to inherit."""
        self.work_tree = work_tree
        self.git_dir = environment.git_dir(work_tree)
        self.unflushed = False  # whether git has run since the last flush
        self._inherit = {"pass_fds": (lock,)} if lock is not None and sys.platform != "win32" else {}

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        meanwhile: Callable[[], object] = lambda: None,
        success: Collection[int] = (0,),
    ) -> bytes:
        """Run a local git command in isolation, and give its output. Git gets `stdin` after `meanwhile`."""
        git, self.unflushed = environment.executable(), True
        places = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.work_tree)}
        variables = {**environment.ISOLATION, **places, **(env or {})}
        settings = (*_SETTINGS, f"core.hooksPath={self.git_dir / 'hooks'}")
        command = [git, *(part for setting in settings for part in ("-c", setting)), *arguments]
        # GitPython can add variables to the environment but cannot take any away.
        if unwanted := [name for name in environment.inherited() if name not in variables]:
            command = ["env", *(part for name in unwanted for part in ("-u", name)), *command]

        options: dict[str, Any] = {"istream": subprocess.PIPE, "env": variables, **self._inherit}
        running: Any = _gitpython()(variables["GIT_WORK_TREE"]).execute(command, as_process=True, **options)
        process = running.proc
        try:
            # Leaving the block closes the pipes, so that git cannot be left waiting on one.
            with process:
                meanwhile()
                output, errors = process.communicate(stdin)
        finally:
            process.wait()  # so that an interrupt never has us tidy up beside git
        if process.returncode not in success:
            said = printable(redact((errors or output).decode(errors="replace").strip()))[-2000:]
            raise GitError(f"git {arguments[0]} failed in {self.work_tree}: {said or 'it gave no reason'}")
        return bytes(output)

    def create(self, object_format: str = "sha1") -> None:
        """Make the repository appear whole or not at all, however many processes try at once."""
        draft = Path(tempfile.mkdtemp(prefix=".git-draft-", dir=self.work_tree))
        try:
            places = {"GIT_DIR": str(draft / ".git"), "GIT_WORK_TREE": str(draft)}
            # Every supported git can read these formats, whatever the default of this one.
            formats = {"GIT_DEFAULT_HASH": object_format, "GIT_DEFAULT_REF_FORMAT": "files"}
            self.run("init", "--quiet", "--template=", f"--initial-branch={BRANCH}", env=places | formats)
            flush(draft.rglob("*"))
            try:
                (draft / ".git").rename(self.git_dir)
            except OSError:
                if not self.git_dir.exists():
                    raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        flush([self.work_tree])

    def head(self) -> str | None:
        return self.run("rev-list", "-1", "--ignore-missing", "HEAD", "--").decode().strip() or None

    def unfinished(self) -> str | None:
        """Name the git operation that someone has started here and not finished."""
        return next((name for marker, name in _UNFINISHED.items() if (self.git_dir / marker).exists()), None)

    def status(self, *paths: str) -> Status:
        options = ("--porcelain=v2", "-z", "--branch", "-uall", "--ignored", "--no-renames")
        output = self.run("status", *options, "--", *paths)
        headers: dict[str, str] = {}
        staged: dict[str, str] = {}
        unstaged: dict[str, str] = {}
        ignored: set[str] = set()
        for record in os.fsdecode(output).split("\0"):
            kind, _, rest = record.partition(" ")
            if kind == "#":
                name, _, headers[name] = rest.partition(" ")
            elif kind == "?":
                unstaged[rest] = "A"
            elif kind == "!":
                ignored.add(rest)
            elif kind in ("1", "u"):
                path = rest.split(" ", 7 if kind == "1" else 9)[-1]
                for changes, letter in ((staged, rest[0]), (unstaged, rest[1])):
                    if letter != ".":
                        changes[path] = letter
        head, branch = headers["branch.oid"], headers["branch.head"]
        return Status(
            None if head == "(initial)" else head,
            None if branch == "(detached)" else branch,
            staged,
            unstaged,
            frozenset(ignored),
        )


@cache
def _gitpython() -> "type[Git]":
    """Importing it runs git, and fails on a broken global config or a stale GIT_PYTHON_* variable."""
    with environment.isolated():
        from git import Git
    return Git


def nul_separated(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
