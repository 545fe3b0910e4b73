"""Branches that are written without being checked out."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from vault_memory.git import filters
from vault_memory.git.environment import git_dir
from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import Repository


def any_under(work_tree: Path, folder: str) -> bool:
    """Tell, without running git, whether there may be a branch named `folder/...`."""
    root = git_dir(work_tree)
    with suppress(OSError):
        if any((root / "refs" / "heads" / folder).iterdir()):
            return True
    with suppress(OSError):
        if f" refs/heads/{folder}/".encode() in (root / "packed-refs").read_bytes():
            return True
    return (root / "reftable").is_dir()  # a format that only git can read


def write(
    repository: Repository,
    branch: str,
    parent: str,
    files: Mapping[str, bytes | None],
    message: CommitMessage,
    time: datetime,
) -> None:
    """Point `branch` at one new commit on `parent`. No hook runs, so scan everything first."""
    filters.refuse(repository, files)
    stream = [f"commit refs/heads/{branch}\n".encode()]
    for role in ("AUTHOR", "COMMITTER"):
        name, email = (message.identity[f"GIT_{role}_{part}"] for part in ("NAME", "EMAIL"))
        stream.append(f"{role.lower()} {name} <{email}> {int(time.timestamp())} +0000\n".encode())
    stream += [_data(str(message).encode()), f"from {parent}\n".encode()]
    for path, data in files.items():
        if data is None:
            stream.append(b"D %b\n" % _quoted(path))
        else:
            stream += [b"M 100644 inline %b\n" % _quoted(path), _data(data)]
    repository.run("fast-import", "--quiet", "--force", "--done", stdin=b"".join([*stream, b"done\n"]))


def delete(repository: Repository, branch: str) -> None:
    repository.run("update-ref", "-d", f"refs/heads/{branch}")


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _quoted(path: str) -> bytes:
    return b'"%b"' % re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
