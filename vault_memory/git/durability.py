"""Making what git has written survive a power cut.

Git never flushes a folder, so the name of a new object or ref can be lost, and before 2.36 it
cannot be told to flush a ref at all. So we flush whatever has changed in the repository since we
last did, whoever wrote it: our commit is no use without a parent that the owner made by hand.
"""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from vault_memory.base import files
from vault_memory.git import log
from vault_memory.git.repository import Repository

# Our own folder, and what git does not need after a crash.
_UNNEEDED = {"vault-memory", "COMMIT_EDITMSG", "lfs", "modules"}


def flush(repository: Repository) -> None:
    """Wait until the disk has the repository's objects, refs, index and settings. It needs no lock."""
    stamp = repository.state.last_flush
    stamp.parent.mkdir(mode=0o700, exist_ok=True)
    os.utime(stamp.parent)  # the file system's clock may differ from ours
    now, since = stamp.parent.stat().st_mtime_ns, 0
    with suppress(FileNotFoundError):
        since = stamp.stat().st_mtime_ns
    since = since if since <= now else 0
    objects = _changed_in(os.fspath(repository.git_dir / "objects"), since, immutable=True)
    others = _changed_in(os.fspath(repository.git_dir), since, without={"objects", *_UNNEEDED})
    files.flush([*objects, *others])  # objects before the refs to them
    repository.unflushed = False
    with suppress(OSError):  # without the stamp, the next flush only does more
        os.close(os.open(stamp, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(stamp, ns=(now, now))


def _changed_in(
    folder: str, since: int, *, immutable: bool = False, without: Container[str] = ()
) -> Iterator[str]:
    """Yield the changed files and folders. If files are `immutable`, skip each unchanged folder."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as listing:
        for item in listing:
            if item.name in without or _is_temporary(item.name):
                continue
            with suppress(FileNotFoundError):
                if item.is_dir():
                    if not immutable or item.stat().st_ctime_ns >= since:
                        yield from _changed_in(item.path, since, immutable=immutable)
                elif item.is_file() and item.stat().st_ctime_ns >= since:
                    yield item.path
        if Path(folder).stat().st_ctime_ns >= since:
            yield folder


def _is_temporary(name: str) -> bool:
    return name.endswith(".lock") or name.startswith(("tmp_obj_", "tmp_pack_", ".tmp-"))


def repair_tip(repository: Repository, previous: str | None) -> None:
    """Put the branch back at `previous` if a power cut caught git moving it, and left it pointing nowhere."""
    branch = repository.head_ref()
    if not branch.startswith("refs/heads/") or log.resolve(repository.work_tree, "HEAD^{commit}"):
        return
    ref = repository.git_dir / branch
    if previous is None:
        for file in (ref, repository.git_dir / "logs" / branch):
            with suppress(FileNotFoundError, NotADirectoryError):
                file.unlink()
    elif ref.is_file() and log.resolve(repository.work_tree, f"{previous}^{{commit}}"):
        files.replace_file(ref, f"{previous}\n".encode(), 0o644)


def drop_blank_refs(repository: Repository) -> None:
    """Before git 2.36, a power cut can leave a ref blank. Remove those that the next sync sets again."""
    for folder in ("remotes", "vault-memory"):
        for ref in (repository.git_dir / "refs" / folder).rglob("*"):
            if ref.is_file() and not _is_temporary(ref.name) and not ref.read_bytes().strip(b"\0"):
                ref.unlink()
