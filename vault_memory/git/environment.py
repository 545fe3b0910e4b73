"""Running git so that the user's global settings and GIT_* variables change nothing."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_memory.base.errors import VaultError

ISOLATION = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}

_isolating = threading.Lock()


def executable() -> str:
    if found := shutil.which("git"):
        return found
    raise VaultError("git is not on PATH, and the vault is a git repository. Install git 2.32 or later.")


def inherited() -> list[str]:
    return [name for name in os.environ if name.startswith("GIT_")]


@contextmanager
def isolated() -> Iterator[None]:
    """Isolate the whole process for a moment, for code that starts git by itself."""
    with _isolating:
        own = {name: os.environ.pop(name) for name in inherited()}
        os.environ.update(ISOLATION)
        try:
            yield
        finally:
            for name in inherited():
                del os.environ[name]
            os.environ.update(own)


def ask(folder: Path, *arguments: str, stdin: bytes = b"") -> str | None:
    """Put a read-only question to git, giving None when it has no answer.

    Reads come here and not through GitPython, whose import alone takes longer than a search.
    """
    return _ask(folder, arguments, stdin, ISOLATION)


def ask_as_user(folder: Path, *arguments: str) -> str | None:
    """Like `ask`, for a question about the user's own settings."""
    return _ask(folder, arguments, b"", {})


def _ask(folder: Path, arguments: tuple[str, ...], stdin: bytes, variables: dict[str, str]) -> str | None:
    unwanted = set(inherited())
    environment = {name: value for name, value in os.environ.items() if name not in unwanted} | variables
    command = [executable(), "-c", "safe.directory=*", "-C", str(folder), *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, env=environment, check=False)
    return os.fsdecode(done.stdout).removesuffix("\n") if done.returncode == 0 else None


def git_dir(work_tree: Path) -> Path:
    """The repository's own folder, following a `.git` file if that is what the work tree has."""
    dot_git = work_tree / ".git"
    if dot_git.is_file():
        return work_tree / os.fsdecode(dot_git.read_bytes()).removeprefix("gitdir:").strip()
    return dot_git


def object_format(work_tree: Path) -> str:
    """Name the hash of the repository's object ids, sha1 or sha256, without running git."""
    with suppress(OSError):
        if re.search(rb"(?im)^\s*objectformat\s*=\s*sha256", (git_dir(work_tree) / "config").read_bytes()):
            return "sha256"
    return "sha1"
