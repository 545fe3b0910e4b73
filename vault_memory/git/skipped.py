"""Paths that are in the head commit but cannot be made on this disk.

Their absence is not a deletion. Git is told so with the skip-worktree bit, and since that bit is
lost whenever the index is rebuilt, they are also listed in a file.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from vault_memory.base.files import flush, replace_file
from vault_memory.git.commit import copy_of_index
from vault_memory.git.repository import Repository, nul_separated


def read(git_dir: Path) -> dict[str, str]:
    """Map each skipped path to the reason."""
    try:
        return dict(json.loads(_file(git_dir).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def write(git_dir: Path, reasons: Mapping[str, str]) -> None:
    if reasons != read(git_dir):
        replace_file(_file(git_dir), json.dumps(reasons, sort_keys=True).encode())


def mark(repository: Repository) -> None:
    """Set the skip-worktree bit of every skipped path. Hold the index's lock."""
    if not (paths := read(repository.git_dir)):
        return
    index = copy_of_index(repository, repository.state.marked_index)
    index.with_suffix(".lock").unlink(missing_ok=True)
    variables = {"GIT_INDEX_FILE": str(index)}
    listed = os.fsdecode(repository.run("ls-files", "-z", env=variables)).split("\0")
    present = nul_separated([path for path in listed if path in paths])
    repository.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=present, env=variables)
    flush([index])
    index.replace(repository.git_dir / "index")


def _file(git_dir: Path) -> Path:
    return git_dir / "vault-memory" / "skipped.json"
