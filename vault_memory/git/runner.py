"""GitPython's `Repo`, set up so that nothing of the user's changes what local commands do.

We use its commands (`repo.git`), its object database and its ancestry check. The rest cannot serve every
vault: `Commit`, `Tree` and `Blob` accept only SHA-1 ids, `Reference` cannot read a reftable,
`config_reader` doubles the backslashes in a path, and `IndexFile` loses concurrent writes.
"""

import os
import re
import select
import selectors
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from vault_memory.base import process
from vault_memory.base.git_plumbing import DamagedError, GitError, isolated_environment
from vault_memory.base.text import printable
from vault_memory.git import direct
from vault_memory.scanner import redact

# The package ends its import by running `git version`, which fails if the user's global config is broken.
# By then it has loaded the modules that we need, and Python keeps those.
with suppress(ImportError):
    import git  # noqa: F401

from git.cmd import Git, safer_popen
from git.db import GitCmdObjectDB
from git.exc import GitCommandError
from git.repo import Repo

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
_DEPRECATION = re.compile(r".*core\.fsyncObjectFiles.*\n?")
_DAMAGE = re.compile(
    r"^(?:fatal|error): .*(?: corrupt | is\ empty | bad\ (?:object|signature|index|config|tree) | broken"
    r"| (?:not|inside)\ a\ git\ repository | (?:unable\ to|[Cc]ould\ not)\ (?:read|unpack|parse)"
    r"| packed-refs | invalid\ (?:object|sha1) | index\ file\ smaller | inflate | does\ not\ match\ index )",
    re.MULTILINE | re.VERBOSE,
)
_PYTHON = (sys.executable, "-I", "-S", "-c")
# This program holds the lock for as long as git runs, and does not pass it on.
_LOCK_HOLDER = """
import os, signal, sys
signal.signal(signal.SIGINT, lambda *_: None)
os.set_inheritable(int(sys.argv[1]), False)
sys.exit(os.spawnv(os.P_WAIT, sys.argv[2], sys.argv[2:]))
"""
# This one reads what a hook's background job prints after we have gone.
_DISCARD_INPUT = "import os\nwhile os.read(0, 2**16): pass"


class VaultRepo(Repo):
    """A `Repo` at a known place.

    It replaces the base class's search for the repository. That search follows the user's GIT_* variables,
    and refuses a repository that is damaged or not made yet, where `doctor` and `init` must still run git.
    """

    def __init__(self, work_tree: Path, git_dir: Path, lock: int | None) -> None:
        self.working_dir, self.git_dir = work_tree, git_dir
        self.git = IsolatedGit(work_tree, git_dir, lock)
        self.odb = GitCmdObjectDB(git_dir / "objects", self.git)


class IsolatedGit(Git):
    """Runs `repo.git.<command>(...)` in isolation and under our lock, and raises `GitError`."""

    def __init__(self, work_tree: Path, git_dir: Path, lock: int | None) -> None:
        super().__init__(work_tree)
        self.GIT_PYTHON_GIT_EXECUTABLE = direct.executable()
        self._work_tree, self._git_dir = work_tree, git_dir
        self._lock = None if process.WINDOWS else lock
        self.set_persistent_git_options(c=[*_SETTINGS, f"core.hooksPath={git_dir / 'hooks'}"])

    def execute(  # type: ignore[override]
        self,
        command: Sequence[str],
        istream: Any = b"",
        *,
        env: Mapping[str, str] | None = None,
        as_process: bool = False,
        with_exceptions: bool = True,
        with_extended_output: bool = False,
        stdout_as_string: bool = True,
    ) -> Any:
        """Stand in for `Git.execute`, which can add to the user's environment but not remove from it.

        `istream` may also be bytes, or a function that returns them and is called while git starts.
        """
        if as_process:  # only readers are left running, and they need no lock
            return self.AutoInterrupt(self._start(command, env, stdin=istream, stderr=DEVNULL), command)
        status, output, errors = self._run(command, istream, env)
        if status == 1 and "--is-ancestor" in command:
            raise GitCommandError([*command], status)  # which `Repo.is_ancestor` reads as "no"
        if status and with_exceptions:
            raise self._error(command, status, errors or output.decode(errors="replace"))
        result = os.fsdecode(output).removesuffix("\n") if stdout_as_string else output
        return (status, result, errors) if with_extended_output else result

    def _start(self, command: Sequence[str], env: Mapping[str, str] | None, **options: Any) -> Popen[bytes]:
        variables = isolated_environment(self._git_dir)
        # We read history as a remote would get it, whatever `git replace` shows in its place.
        variables |= {"GIT_WORK_TREE": str(self._work_tree), "GIT_NO_REPLACE_OBJECTS": "1"}
        variables |= {"LANGUAGE": "C", "LC_ALL": "C", **(env or {})}  # failures are recognised in English
        folder = self._work_tree if os.access(self._work_tree, os.X_OK) else None  # git says what is wrong
        return safer_popen(command, cwd=folder, env=variables, stdout=PIPE, **options)

    def _run(self, command: Sequence[str], istream: Any, env: Any) -> tuple[int, bytes, str]:
        if self._lock is not None and self._has_other_hooks:
            # A hook may leave a job in the background, which would keep the lock if we were killed.
            command = [*_PYTHON, _LOCK_HOLDER, str(self._lock), *command]
        is_file = hasattr(istream, "fileno")
        stdin = istream if is_file else PIPE
        child = self._start(command, env, stdin=stdin, stderr=PIPE, **process.inheriting(self._lock))
        try:
            with child:  # leaving the block closes the pipes, so that git cannot be left waiting on one
                data = b"" if is_file else istream() if callable(istream) else istream
                output, errors = _communicate(child, data)
        finally:
            child.wait()  # so that after an interrupt we never clean up while git runs
        return child.returncode, output, _DEPRECATION.sub("", errors.decode(errors="replace"))

    @cached_property
    def _has_other_hooks(self) -> bool:
        hooks = {hook.name for hook in (self._git_dir / "hooks").glob("*") if hook.suffix != ".sample"}
        return not hooks.issubset(direct.HOOKS)

    def _error(self, command: Sequence[str], status: int, errors: str) -> GitError:
        reason = printable(redact(errors.strip()))[-2000:]
        if "refstorage" in reason.lower():
            return GitError(
                f"{self._work_tree} keeps its refs in the reftable format, which needs git 2.45 or later. "
                "Put a newer git on PATH."
            )
        kind, name = DamagedError if _DAMAGE.search(reason) else GitError, direct.subcommand(command)
        return kind(f"git {name} failed in {self._work_tree}: {reason or 'it gave no reason'}", status)

    def _parse_object_header(self, header_line: str) -> tuple[str, str, int]:
        """Accept SHA-256 ids too. Unlike GitPython, tell a missing object (ValueError) from a dead git."""
        if not header_line:
            raise EOFError
        name, kind, size = header_line.split()
        return name, kind, int(size)


def _communicate(child: Popen[bytes], stdin: bytes) -> tuple[bytes, bytes]:
    """Send `stdin`, and return the output and the errors as soon as git has ended.

    `Popen.communicate` would wait for a hook's background job, which inherits git's standard error.
    A file in its place would let a runaway hook fill the disk.
    """
    if process.WINDOWS:
        return child.communicate(stdin)
    assert child.stdout
    assert child.stderr
    output, errors = bytearray(), bytearray()
    unsent = memoryview(stdin)
    with selectors.PollSelector() as selector:
        if child.stdin:
            selector.register(child.stdin, selectors.EVENT_WRITE)
        selector.register(child.stdout, selectors.EVENT_READ, output)
        selector.register(child.stderr, selectors.EVENT_READ, errors)
        # Hooks don't inherit git's standard output, so it closes when git ends.
        while child.stdout in selector.get_map():
            for key, _ in selector.select():
                if child.stdin and key.fileobj is child.stdin:
                    if not (unsent := _send(key.fd, unsent)):
                        selector.unregister(child.stdin)
                        child.stdin.close()
                elif chunk := os.read(key.fd, 2**16):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
    child.wait()
    return bytes(output), bytes(errors) + _read_remainder(child.stderr.fileno())


def _send(descriptor: int, data: memoryview) -> memoryview:
    """Write as much as cannot block, and return what is left to write."""
    try:
        return data[os.write(descriptor, data[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return data[:0]


def _read_remainder(pipe: int) -> bytes:
    """Read what is waiting. If a job still holds the pipe, start a reader for it, or SIGPIPE would end it."""
    os.set_blocking(pipe, False)
    rest = b""
    with suppress(BlockingIOError):
        rest = os.read(pipe, 2**20)
        if not os.read(pipe, 1):
            return rest
    os.set_blocking(pipe, True)
    process.spawn_detached([*_PYTHON, _DISCARD_INPUT], stdin=pipe)
    return rest
