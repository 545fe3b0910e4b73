"""Removing damaged objects from the repository, and restoring good copies from the files or the remote."""

import hashlib
import os
import re
import shutil
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from vault_memory.base.files import remove, rename
from vault_memory.base.git_plumbing import GitError
from vault_memory.base.text import plural
from vault_memory.git import direct
from vault_memory.git.network import Network
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.maintenance.repair.git_files import read, scratch_repository
from vault_memory.maintenance.repair.steps import Backups, Findings

_CHUNK = 1 << 16
_NEEDS_ESCAPE = re.compile(rb'["\\\n\r]')
# Git derives these from the objects, and works without them.
_CACHES = (
    "info/commit-graph",
    "info/commit-graphs/*",
    "pack/multi-pack-index*",
    "pack/*.bitmap",
    "pack/*.rev",
)


def fsck_errors(repository: Repository) -> str | None:
    """Return git's errors after it hashes every object and checks that nothing needs a missing one."""
    try:
        repository.run("fsck", "--full", "--no-dangling", "--no-progress")
    except GitError as error:
        return error.reason
    return None


def remove_damaged(repository: Repository, backups: Backups) -> Findings:
    """Remove damaged objects, so that each object is either intact or missing."""
    folder, algorithm = repository.git_dir / "objects", direct.object_format(repository.work_tree)
    for cache in (file for pattern in _CACHES for file in folder.glob(pattern) if file.is_file()):
        remove(cache)
    loose = [file for file in folder.glob("[0-9a-f][0-9a-f]*/*") if not file.name.startswith("tmp_")]
    ids = {file: _id_of_loose(file, algorithm) for file in loose if file.is_file()}
    if misnamed := {file: name for file, name in ids.items() if name != file.parent.name + file.name}:
        for file in (file for file, name in misnamed.items() if not name):
            backups.remove(file)
        for file, name in misnamed.items():
            if name:  # it is intact, but a cloud folder has renamed it or its folder
                (folder / name[:2]).mkdir(exist_ok=True)
                rename(file, folder / name[:2] / name[2:])
        yield "repaired", f"cleared away {plural(len(misnamed), 'damaged or misplaced object')}"
    for index in (folder / "pack").glob("*.idx"):
        if not index.with_suffix(".pack").exists():
            backups.remove(index)
    for pack in sorted((folder / "pack").glob("*.pack")):
        if repository.attempt("index-pack", "--verify", str(pack)).returncode:
            yield from _repair_pack(repository, pack, backups)


def object_types(repository: Repository) -> dict[str, str]:
    """Map the id of every object to its type."""
    listing = repository.run("cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objecttype)")
    return dict(line.split() for line in listing.decode().splitlines())


def files_on_disk(repository: Repository) -> dict[str, str]:
    """Map each file in the vault to the id that its blob has, without storing any."""
    root, algorithm = repository.work_tree, direct.object_format(repository.work_tree)
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = (name for name in folders if name != ".git")
        for file in (Path(folder, name) for name in names):
            with suppress(OSError):
                if file.is_file() and not file.is_symlink():
                    found[file.relative_to(root).as_posix()] = _id_of_file(file, algorithm)
    return found


def restore_from_files(repository: Repository, missing: Collection[str]) -> None:
    """Store the files whose blobs are missing. No other file is stored, since it has not been scanned."""
    paths = {blob: path for path, blob in files_on_disk(repository).items() if blob in missing}.values()
    quoted = (_NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], os.fsencode(path)) for path in paths)
    lines = b"".join(b'"%b"\n' % path for path in quoted)
    repository.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=lines)


def restore_from_index(repository: Repository) -> None:
    """Store the trees that the index describes, which are HEAD's unless something is staged."""
    with scratch_repository(repository) as scratch, suppress(GitError):
        copy = {"GIT_INDEX_FILE": str(scratch.git_dir / "index")}
        entries = repository.run("ls-files", "--stage", "-z")
        repository.run("update-index", "-z", "--index-info", stdin=entries, env=copy)
        repository.run("write-tree", "--missing-ok", env=copy)


def restore_from_remote(repository: Repository, remote: Remote, seconds: float) -> set[str]:
    """Return the ids fetched. An empty repository fetches, since ours would claim to have what it lost."""
    with scratch_repository(repository) as scratch:
        scratch.run("config", "include.path", str(repository.git_dir / "config"))  # it may say how to log in
        Network(scratch, seconds).fetch(remote)
        absent = object_types(scratch).keys() - object_types(repository).keys()
        _copy(scratch, repository, absent)
    return absent


def _repair_pack(repository: Repository, pack: Path, backups: Backups) -> Findings:
    index, draft = pack.with_suffix(".idx"), pack.with_name("tmp_idx_doctor.idx")
    remove(draft)
    backups.keep(index)
    if repository.attempt("index-pack", "-o", str(draft), str(pack)).returncode == 0:
        rename(draft, index)
        remove(draft.with_suffix(".rev"))
        yield "repaired", "made a pack's index again"
        return
    with scratch_repository(repository) as scratch:
        for file in (pack, index):
            if file.exists():
                shutil.copyfile(file, scratch.git_dir / "objects" / "pack" / file.name)
            backups.remove(file)
        _salvage(scratch, repository, scratch.git_dir / "objects" / "pack" / pack.name)
    yield "repaired", "removed a damaged pack, after taking out the objects that could still be read"


def _salvage(scratch: Repository, repository: Repository, pack: Path) -> None:
    """Copy out what the pack's index still finds. If that fails, read the pack from its start."""
    with suppress(GitError):
        listing = scratch.run("show-index", stdin=read(pack.with_suffix(".idx"))).decode()
        # Only fsck reads on past a damaged object. It names each one, in whatever language.
        complaints = scratch.attempt("fsck", "--no-dangling", "--no-progress").stderr
        ids = {line.split()[1] for line in listing.splitlines()}
        if readable := ids.difference(re.findall(r"[0-9a-f]{40,64}", complaints)):
            _copy(scratch, repository, readable)
            return
    repository.attempt("unpack-objects", "-q", "-r", stdin=pack)


def _copy(source: Repository, repository: Repository, ids: Iterable[str]) -> None:
    """Copy objects as one pack. Indexing it hashes each again, so that none keeps a false id."""
    if lines := "".join(f"{name}\n" for name in ids):
        base = source.git_dir / "copied"
        name = source.run("pack-objects", "-q", "--no-reuse-object", str(base), stdin=lines.encode())
        pack = Path(f"{base}-{name.decode().strip()}.pack")
        if repository.attempt("index-pack", "--stdin", stdin=pack).returncode:
            raise GitError(f"git could not store the recovered objects in {repository.git_dir}.")


def _id_of_file(file: Path, algorithm: str) -> str:
    with file.open("rb") as stream:
        header = b"blob %d\0" % file.stat().st_size
        return hashlib.file_digest(stream, lambda: hashlib.new(algorithm, header)).hexdigest()


def _id_of_loose(file: Path, algorithm: str) -> str | None:
    digest, inflater = hashlib.new(algorithm), zlib.decompressobj()
    with file.open("rb") as stream, suppress(zlib.error):
        while chunk := stream.read(_CHUNK):
            digest.update(inflater.decompress(chunk))
        if inflater.eof and not inflater.unused_data:
            return digest.hexdigest()
    return None
