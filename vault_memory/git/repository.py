"""The vault's repository, driven through GitPython."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush
from vault_memory.base.paths import RepositoryState
from vault_memory.base.text import printable
from vault_memory.git import environment
from vault_memory.git.file_names import Spelling, folded
from vault_memory.git.process import behind_a_shell, communicate
from vault_memory.scanner import redact

if TYPE_CHECKING:
    from git import Git

BRANCH = "main"
HOOKS = ("pre-commit", "commit-msg", "pre-push")  # the ones that we install

_SETTINGS = (
    f"core.excludesFile={os.devnull}",
    f"core.attributesFile={os.devnull}",
    "core.fsmonitor=false",
    "core.safecrlf=false",
    # Nothing may hide an edit from us.
    "core.ignoreStat=false",
    "core.checkStat=default",
    # An object must be on the disk before a ref names it. Git before 2.36 knows only the second setting.
    "core.fsync=objects,derived-metadata,reference",
    "core.fsyncObjectFiles=true",
    # Git streams a large file, and maps only part of a pack.
    "core.bigFileThreshold=8m",
    "core.packedGitWindowSize=16m",
    "core.packedGitLimit=128m",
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
_DEPRECATION = re.compile(r".*core\.fsyncObjectFiles.*\n?")
_DAMAGE = re.compile(
    r"^(?:fatal|error): .*(?: corrupt | is\ empty | bad\ (?:object|signature|index|config|tree) | broken"
    r"| (?:not|inside)\ a\ git\ repository | (?:unable\ to|could\ not)\ (?:read|unpack|parse) | packed-refs"
    r"| invalid\ (?:object|sha1) | index\ file\ smaller | inflate | does\ not\ match\ index )",
    re.MULTILINE | re.VERBOSE,
)
DAMAGED = "The vault's git repository is damaged. Your files are intact. Run `vault-memory doctor`."
MAX_PATHS = 50  # for one command line


class GitError(VaultError):
    """Git refused or failed."""


class DamagedError(GitError):
    """Something in .git cannot be read."""


class IndexEntry(NamedTuple):
    blob: str
    is_flagged: bool  # as assume-unchanged or skip-worktree, so that git does not look at the file


@dataclass(frozen=True)
class Status:
    head: str | None  # None before the first commit
    branch: str | None  # None when detached
    staged: Mapping[str, str]  # path -> A, M or D, against HEAD
    unstaged: Mapping[str, str]  # the same, against the index
    ignored: frozenset[str]
    # New name -> old, for files renamed only by case or Unicode form on a disk that ignores those.
    respelled: Mapping[str, str] = field(default_factory=dict)


class Repository:
    def __init__(self, work_tree: Path, lock: int | None = None) -> None:
        """`lock` is a descriptor to keep open while any git process runs, even if we are killed."""
        self.work_tree = work_tree
        self.git_dir = environment.git_dir(work_tree)
        self.state = RepositoryState(self.git_dir)
        self.unflushed = False  # whether git has run since the last flush
        self._lock = None if sys.platform == "win32" else lock

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        settings: Collection[str] = (),
        meanwhile: Callable[[], object] = lambda: None,
        success: Collection[int] = (0,),
    ) -> bytes:
        """Run a local git command in isolation, and give its output. Git gets `stdin` after `meanwhile`."""
        git, self.unflushed = environment.executable(), True
        places = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.work_tree)}
        variables = {**environment.ISOLATION, **places, **(env or {})}
        settings = (*_SETTINGS, f"core.hooksPath={self.git_dir / 'hooks'}", *settings)
        command = [git, *(part for setting in settings for part in ("-c", setting)), *arguments]
        # GitPython can add variables to the environment but cannot take any away.
        if unwanted := [name for name in environment.inherited() if name not in variables]:
            command = ["env", *(part for name in unwanted for part in ("-u", name)), *command]

        running, pipe = self._start(command, variables)
        process = running.proc
        try:
            # Leaving the block closes the pipes, so that git cannot be left waiting on one.
            with process, pipe:
                meanwhile()
                output, errors = communicate(process, pipe, stdin)
        finally:
            process.wait()  # so that an interrupt never has us tidy up beside git
        if process.returncode not in success:
            raise self._failure(arguments[0], _DEPRECATION.sub("", errors.decode(errors="replace")), output)
        return output

    def _start(self, command: list[str], variables: dict[str, str]) -> tuple[Any, IO[bytes]]:
        """Start git so that the lock is held for as long as it runs. Give its standard input too."""
        git = _gitpython()(variables["GIT_WORK_TREE"])
        start = partial(git.execute, as_process=True, env=variables)
        running: Any
        if self._lock is None or not self._has_other_hooks:
            inherited = () if self._lock is None else (self._lock,)
            running = start(command, istream=subprocess.PIPE, pass_fds=inherited)
            return running, running.proc.stdin
        theirs, ours = os.pipe()
        try:
            running = start(behind_a_shell(command, theirs), istream=self._lock, pass_fds=(theirs,))
        except BaseException:
            os.close(ours)
            raise
        finally:
            os.close(theirs)
        return running, os.fdopen(ours, "wb", buffering=0)

    @cached_property
    def _has_other_hooks(self) -> bool:
        hooks = {hook.name for hook in (self.git_dir / "hooks").glob("*") if hook.suffix != ".sample"}
        return not hooks.issubset(HOOKS)

    def _failure(self, command: str, errors: str, output: bytes) -> GitError:
        said = printable(redact((errors or output.decode(errors="replace")).strip()))[-2000:]
        failure = f"git {command} failed in {self.work_tree}: {said or 'it gave no reason'}"
        if "refstorage" in said.lower():
            return GitError(
                f"{self.work_tree} keeps its refs in the reftable format, which needs git 2.45 or later. "
                "Put a newer git on PATH."
            )
        return DamagedError(f"{failure}\n{DAMAGED}") if _DAMAGE.search(said) else GitError(failure)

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

    def head_on_disk(self) -> str | None:
        """Give the head commit without running git, if its branch has a file, as it does after a commit."""
        with suppress(OSError, ValueError):
            branch = (self.git_dir / "HEAD").read_text("utf-8").removeprefix("ref:").strip()
            return bytes.fromhex((self.git_dir / branch).read_text("ascii")).hex() or None
        return None

    def unfinished(self) -> str | None:
        """Name the git operation that someone has started here and not finished."""
        return next((name for marker, name in _UNFINISHED.items() if (self.git_dir / marker).exists()), None)

    def spelling(self) -> Spelling:
        return Spelling(self.work_tree, self.git_dir)

    def index_entries(self, paths: Collection[str] = ()) -> dict[str, IndexEntry]:
        """Give the index's entries for at least these paths. With none, give them all."""
        listing = self.run(
            "ls-files", "--stage", "-v", "-z", "--", *(paths if len(paths) <= MAX_PATHS else ())
        )
        rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0")[:-1])
        return {path: IndexEntry(about.split()[2], about[0] != "H") for about, _, path in rows}

    def status(self, *paths: str) -> Status:
        spelling = self.spelling()
        if not spelling.is_loose:
            return self._status(paths)
        # Git would take a file that was renamed by case for the one that it knows.
        status = self._status(paths, "core.ignoreCase=false")
        if "A" not in status.unstaged.values():
            return status
        status = replace(self._status(paths), respelled=self._respelled(status, spelling))
        renames = dict.fromkeys(status.respelled, "A") | dict.fromkeys(status.respelled.values(), "D")
        return replace(status, unstaged={**status.unstaged, **renames})

    def _respelled(self, status: Status, spelling: Spelling) -> dict[str, str]:
        untracked = {folded(path): path for path, letter in status.unstaged.items() if letter == "A"}
        tracked = self.index_entries()
        return {
            new: old
            for old, entry in tracked.items()
            if (new := untracked.get(folded(old))) and not entry.is_flagged and spelling.of(old) == new
        }

    def _status(self, paths: Collection[str], *settings: str) -> Status:
        options = ("--porcelain=v2", "-z", "--branch", "-uall", "--ignored", "--no-renames")
        output = self.run("status", *options, "--", *paths, settings=settings)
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
        if (head, branch) == ("(initial)", "(detached)"):  # as when a reftable has lost its tables
            raise DamagedError(f"HEAD names neither a branch nor a commit. {DAMAGED}")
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
