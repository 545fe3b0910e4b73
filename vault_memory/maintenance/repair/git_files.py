"""Repairing the files that git needs before it can open the repository, and its index."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.git_plumbing import GitError
from vault_memory.base.text import listed
from vault_memory.git import direct, remote
from vault_memory.git.index import mark_skipped_paths
from vault_memory.git.repository import Repository
from vault_memory.maintenance.repair.steps import Backups, Findings


def read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def uses_reftable(repository: Repository) -> bool:
    """Check the layout, since the config may be lost: with a reftable, refs/heads is a file."""
    heads = repository.git_dir / "refs" / "heads"
    return heads.is_file() or ((repository.git_dir / "reftable").is_dir() and not heads.is_dir())


@contextmanager
def scratch_repository(
    repository: Repository, *, reftable: bool = False, inside: Path | None = None
) -> Iterator[Repository]:
    """Yield an empty repository with the same hash function."""
    with tempfile.TemporaryDirectory(prefix="vault-memory-", dir=inside) as folder:
        scratch = Repository(Path(folder))
        formats = {
            "GIT_DEFAULT_HASH": _hash_in_use(repository),
            "GIT_DEFAULT_REF_FORMAT": "reftable" if reftable else "files",
        }
        scratch.run("init", "--quiet", "--template=", env=formats)
        if reftable and not uses_reftable(scratch):
            raise VaultError("The vault keeps its refs in a reftable. Install git 2.45 or later.")
        yield scratch


def repair_config(repository: Repository, backups: Backups) -> Findings:
    """Replace a config that git cannot use with its backup, or else with a new repository's."""
    file, backup = repository.git_dir / "config", repository.state.config_backup
    has_backup = _is_usable(backup, repository)
    if _is_usable(file, repository) and not (has_backup and _is_worse_than_backup(repository, read(backup))):
        return
    if has_backup:
        backups.replace(file, read(backup))
        yield "repaired", "git's config was damaged, and is back as it was at the last sync or check"
        return
    # A new config records what its disk can do, such as telling names apart by case.
    with scratch_repository(repository, reftable=uses_reftable(repository), inside=backup.parent) as scratch:
        backups.replace(file, read(scratch.git_dir / "config"))
    yield "repaired", "git's config was damaged, and was written anew without any settings of your own"


def remove_zero_filled(repository: Repository, backups: Backups) -> Findings:
    """Remove git hooks and other small files that hold only zeros. Each is written again when needed."""
    folders = (repository.git_dir / name for name in ("", "hooks", "info", "vault-memory"))
    files = (file for folder in folders for file in folder.glob("*"))
    zeroed = [file for file in files if (data := read(file)) and not data.strip(b"\0")]
    for file in zeroed:
        backups.remove(file)
    if zeroed:
        yield "repaired", f"removed git's {listed([file.name for file in zeroed])}, which held only zeros"


def repair_attributes(repository: Repository, backups: Backups) -> Findings:
    """Drop the lines of info/attributes that are not text, about which every git command would warn."""
    file = repository.git_dir / "info" / "attributes"
    lines = read(file).splitlines(keepends=True)
    if (good := [*filter(_is_text, lines)]) != lines:
        backups.replace(file, b"".join(good))
        yield "repaired", "removed the unreadable lines of git's info/attributes"


def index_is_sound(repository: Repository) -> bool:
    """Verify the index's checksum. Git skips that, and would commit whatever a damaged index lists."""
    index = repository.git_dir / "index"
    if not index.exists():
        return True  # it is rebuilt once HEAD is known to be intact
    data, checksum = read(index), hashlib.new(direct.object_format(repository.work_tree))
    checksum.update(data[: -checksum.digest_size])
    unchecked = bytes(checksum.digest_size)  # what the setting index.skipHash writes
    if data[-checksum.digest_size :] not in (checksum.digest(), unchecked):
        return False
    try:
        repository.run("ls-files", "--unmerged")
    except GitError:
        return False
    return True


def rebuild_index(repository: Repository, backups: Backups) -> Findings:
    """Make the index match HEAD. No file changes, so whatever differs from HEAD is now a hand edit."""
    backups.remove(repository.git_dir / "index")
    if repository.head():
        repository.run("read-tree", "HEAD")
        mark_skipped_paths(repository)
        yield "repaired", "rebuilt git's index"


def _is_usable(config: Path, repository: Repository) -> bool:
    settings = direct.read_config_file(config)
    return (
        settings.get("core.repositoryformatversion", "").isdigit()
        and settings.get("extensions.objectformat", "sha1") == _hash_in_use(repository)
        and ("extensions.refstorage" in settings or not uses_reftable(repository))
        and b"\0" not in read(config)
    )


def _is_worse_than_backup(repository: Repository, backup: bytes) -> bool:
    """Return whether the config is truncated or garbled, or has lost a remote that still has refs."""
    config = read(repository.git_dir / "config")
    if backup.startswith(config) and backup != config and not config.endswith(b"\n"):
        return True
    if _is_text(backup) and not _is_text(config):
        return True
    has_lost_remote = b"url = " in backup and b"url = " not in config
    return has_lost_remote and remote.has_tracking_refs(repository)


def _is_text(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _hash_in_use(repository: Repository) -> str:
    """Return the hash function, which the names of object files show even when the config is lost."""
    for file in (repository.git_dir / "objects").glob("*/*"):
        if name := re.fullmatch(r"(?:pack-)?([0-9a-f]{38,64})(?:\.pack)?", file.name):
            return "sha256" if len(name[1]) > 40 else "sha1"
    return direct.object_format(repository.work_tree)
