"""GitPython's `Repo`, set up so that nothing of the user's changes what local commands do.

We use `repo.git`, the persistent object reader and the ancestry check. The rest of `Repo` cannot serve
every vault:

- `Commit`, `Tree` and `Blob` objects accept only SHA-1 ids, and `Reference` objects cannot read a reftable.
- `iter_commits` takes 370 ms to read 5,000 commits, where one formatted `rev-list` takes 100 ms.
- `Commit.trailers` starts a process for each commit, which takes 2 ms.
- `config_reader` doubles the backslashes in a path, and fails on one that is not UTF-8.
- `IndexFile` rewrites the whole index in Python, and loses concurrent writes.
"""

import importlib.util
import os
import re
import select
import selectors
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from vault_memory.base import process
from vault_memory.base.git_plumbing import (
    DAMAGED,
    DamagedError,
    GitError,
    isolated_environment,
    unreadable_error,
)
from vault_memory.base.text import printable
from vault_memory.git import direct
from vault_memory.scanner import redact

# GitPython's last act on import is to run `git version` with the user's settings, which fails on a broken
# global config or a stale GIT_PYTHON_GIT_EXECUTABLE. We need no such check, so we keep the loaded module.
if "git" not in sys.modules and (_spec := importlib.util.find_spec("git")) and _spec.loader:
    sys.modules["git"] = importlib.util.module_from_spec(_spec)
    with suppress(ImportError):
        _spec.loader.exec_module(sys.modules["git"])

import git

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
# This program holds the lock for as long as git runs, and does not pass it on.
_LOCK_HOLDER = """
import os, signal, sys
signal.signal(signal.SIGINT, lambda *_: None)
os.set_inheritable(int(sys.argv[1]), False)
sys.exit(os.spawnv(os.P_WAIT, sys.argv[2], sys.argv[2:]))
"""
_popen = git.cmd.safer_popen


def _popen_with_removals(command: Any, *, env: Mapping[str, str | None], **options: Any) -> Any:
    return _popen(command, env={name: value for name, value in env.items() if value is not None}, **options)


# GitPython can add to the environment, but cannot take from it. With this, a value of None removes a
# variable. None was an error before, so other users of GitPython in this process see no change.
git.cmd.safer_popen = _popen_with_removals


class IsolatedGit(git.Git):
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
        """Run git as `Git.execute` does, but leave output that is wanted as bytes unchanged.

        `istream` may also be bytes, or a function that returns them and is called while git starts.
        """
        variables: Any = dict.fromkeys(os.environ) | isolated_environment(self._git_dir)
        # We read history as a remote would get it, whatever `git replace` shows in its place.
        variables |= {"GIT_WORK_TREE": str(self._work_tree), "GIT_NO_REPLACE_OBJECTS": "1"}
        variables |= {"LANGUAGE": "C", "LC_ALL": "C", **(env or {})}  # failures are recognised in English
        if as_process:  # only readers are left running, and they need no lock
            return super().execute(command, istream=istream, as_process=True, env=variables)

        status, output, errors = self._run_to_end(command, istream, variables)
        if status == 1 and "--is-ancestor" in command:
            raise git.GitCommandError([*command], status)  # which `Repo.is_ancestor` reads as "no"
        if status and with_exceptions:
            error = self._error(command, errors or output.decode(errors="replace"))
            error.status = status
            raise error
        result = os.fsdecode(output).removesuffix("\n") if stdout_as_string else output
        return (status, result, errors) if with_extended_output else result

    def _run_to_end(self, command: Sequence[str], istream: Any, env: Any) -> tuple[int, bytes, str]:
        if self._lock is not None and self._has_other_hooks:
            # A hook may leave a job in the background, which would keep the lock if we were killed.
            command = [sys.executable, "-I", "-S", "-c", _LOCK_HOLDER, str(self._lock), *command]
        is_file = hasattr(istream, "fileno")
        options = {"istream": istream if is_file else subprocess.PIPE, **process.inheriting(self._lock)}
        running: Any = super().execute(command, as_process=True, env=env, **options)
        try:
            # Leaving the block closes the pipes, so that git cannot be left waiting on one.
            with running.proc as child:
                data = b"" if is_file else istream() if callable(istream) else istream
                output, errors = _communicate(child, data)
        finally:
            status = running.proc.wait()  # so that after an interrupt we never clean up while git runs
        return status, output, _DEPRECATION.sub("", errors.decode(errors="replace"))

    @cached_property
    def _has_other_hooks(self) -> bool:
        hooks = {hook.name for hook in (self._git_dir / "hooks").glob("*") if hook.suffix != ".sample"}
        return not hooks.issubset(direct.HOOKS)

    def _error(self, command: Sequence[str], errors: str) -> GitError:
        reason = printable(redact(errors.strip()))[-2000:]
        if "refstorage" in reason.lower():
            return GitError(
                f"{self._work_tree} keeps its refs in the reftable format, which needs git 2.45 or later. "
                "Put a newer git on PATH."
            )
        name = direct.subcommand(command)
        message = f"git {name} failed in {self._work_tree}: {reason or 'it gave no reason'}"
        return DamagedError(f"{message}\n{DAMAGED}") if _DAMAGE.search(reason) else GitError(message)

    def _parse_object_header(self, header_line: str) -> tuple[str, str, int]:
        """Accept SHA-256 ids too. Raise ValueError for a missing object, as GitPython does."""
        if not header_line:
            raise unreadable_error()
        name, kind, size = header_line.split()
        return name, kind, int(size)


class VaultRepo(git.Repo):
    """A `Repo` at a known place.

    The base class's constructor is skipped. It searches by the user's GIT_* variables, and refuses a
    repository that is damaged or not made yet, where `doctor` and `init` must still run git.
    """

    def __init__(self, work_tree: Path, git_dir: Path, lock: int | None) -> None:
        self.working_dir = self._working_tree_dir = work_tree
        self.git_dir = self._common_dir = git_dir
        self.git = IsolatedGit(work_tree, git_dir, lock)
        self.odb = git.GitCmdObjectDB(git_dir / "objects", self.git)


def _communicate(child: "subprocess.Popen[bytes]", stdin: bytes) -> tuple[bytes, bytes]:
    """Send `stdin`, and return the output and the errors as soon as git has ended.

    `Popen.communicate` would wait for a hook's background job, which inherits git's standard error.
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
    process.spawn_detached(["cat"], stdin=pipe)
    return rest
