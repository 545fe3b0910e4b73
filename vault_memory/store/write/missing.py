"""Telling files that have gone missing from files that the owner deleted.

A cloud folder may evict files, a disk may be unmounted, or a script may go wrong. Committed as deletions,
those would be synced to every machine, so they are held back until a person confirms them.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush, replace_file
from vault_memory.base.records import read_set
from vault_memory.base.text import plural
from vault_memory.git.direct import blob_id, object_format
from vault_memory.git.index import read_skipped_paths
from vault_memory.git.objects import Objects
from vault_memory.git.repository import MAX_PATHS, Repository, Status
from vault_memory.store.format import layout
from vault_memory.store.format.identity import Version, follow
from vault_memory.store.worktree import WorkTree

CONFIRMED = "Confirmed: yes"
"""The trailer of a commit whose deletions a person has agreed to."""

# What iCloud, Nextcloud, ownCloud and odrive leave in place of a file or a folder.
_PLACEHOLDERS = (".{}.icloud", "{}.nextcloud", "{}.owncloud", "{}.cloud", "{}.cloudf")

_MANY = 10
_FEW = 2


@dataclass(frozen=True)
class Missing:
    """Files that the last commit has and the disk lacks, whose deletion is not to be committed."""

    unconfirmed: frozenset[str] = frozenset()  # held back until a person confirms
    evicted: frozenset[str] = frozenset()  # never deleted, since a placeholder shows that they exist
    skipped: frozenset[str] = frozenset()  # never deleted, since this disk cannot hold them
    moved: Mapping[str, str] = field(default_factory=dict)  # old path -> new; committed only together

    @property
    def paths(self) -> frozenset[str]:
        return self.unconfirmed | self.evicted | self.skipped

    def warning(self) -> str | None:
        if not (number := len(self.unconfirmed | self.evicted)):
            return None
        files = f"{plural(number, 'file')} of the vault {'is' if number == 1 else 'are'}"
        restore = "`vault-memory doctor --restore` brings back what is missing"
        if self.unconfirmed:
            return (
                f"{files} missing, and the deletions are held back. {restore}, "
                "and `vault-memory commit` deletes it on every machine."
            )
        return (
            f"{files} missing, evicted by a cloud folder, and held back from deletion. "
            f"Set the vault's folder to stay downloaded. Otherwise {restore}."
        )


def find(repository: Repository, status: Status) -> Missing:
    """Classify the uncommitted deletions. Moves, and a few files deleted on purpose, are not missing."""
    tree = WorkTree(repository.work_tree)
    gone = {path for path in _with_status("D", status, tree) if not os.path.lexists(tree.root / path)}
    if not gone or not status.head:
        return Missing()
    skipped = gone & read_skipped_paths(repository).keys()
    gone -= skipped
    evicted = {path for path in gone if _has_placeholder(tree.root, path)}
    # While files come back one by one, the last few must stay held back too.
    lost, held_before = gone - evicted, read_set(repository.state.held_back)
    remembered = {path for path in lost if _digest(path) in held_before}
    moved = _moved(repository, status, lost)
    lost -= moved.keys()
    if not is_many(lost | evicted, _committed(repository, status.head)):
        lost &= remembered
    return Missing(frozenset(lost), frozenset(evicted), frozenset(skipped), moved)


def remember(repository: Repository, missing: Missing) -> None:
    """Record which deletions are held back. Hold the write lock."""
    if not missing.unconfirmed:
        repository.state.held_back.unlink(missing_ok=True)
    elif (digests := set(map(_digest, missing.unconfirmed))) != read_set(repository.state.held_back):
        replace_file(repository.state.held_back, "\n".join(sorted(digests)).encode())


def restore(repository: Repository, paths: Collection[str]) -> None:
    """Restore missing files from the last commit. Hold the write lock, but not the index lock."""
    if absent := [path for path in paths if not os.path.lexists(repository.work_tree / path)]:
        repository.restore(absent)
        flush(repository.work_tree / path for path in (*absent, *layout.folders_above(*absent), ""))


def _with_status(letter: str, status: Status, tree: WorkTree) -> list[str]:
    changes = (*status.staged.items(), *status.unstaged.items())
    paths = {path for path, change in changes if change == letter}
    if letter == "D":
        paths -= {path for path, change in status.staged.items() if change == "A"}  # never committed
    return sorted(path for path in paths if layout.is_committable(path) and not tree.skips(path))


def _has_placeholder(root: Path, path: str) -> bool:
    place = root
    for name in path.split("/"):
        if not os.path.lexists(place / name):
            return any(os.path.lexists(place / form.format(name)) for form in _PLACEHOLDERS)
        place /= name
    return False


def _committed(repository: Repository, head: str) -> Iterator[str]:
    yield from Objects(repository).tree(head)


def _moved(repository: Repository, status: Status, gone: set[str]) -> dict[str, str]:
    """Map each file that is gone to the new file that may be the same one, if there is any."""
    tree, objects = WorkTree(repository.work_tree), Objects(repository)
    added = []
    for path in _with_status("A", status, tree) if gone else ():
        with suppress(OSError, VaultError):
            if (data := tree.read(path)) is not None:
                blob = blob_id(data, object_format(tree.root))
                added.append(Version(path, data if layout.is_entry(path) else None, blob=blob))
    if not added:
        return {}
    assert status.head
    committed = objects.tree(status.head, *(gone if len(gone) <= MAX_PATHS else ()))
    blobs = {path: blob for path, blob in committed.items() if path in gone}
    deleted = (
        Version(path, objects.read(blob) if layout.is_entry(path) else None, blob=blob.id)
        for path, blob in blobs.items()
    )
    return follow(deleted, added, "possible")


def _digest(path: str) -> str:
    """Hash a path, so that the record holds no names for a purge to erase."""
    return sha256(os.fsencode(path)).hexdigest()[:16]


def is_many(dropped: Collection[str], all_paths: Iterable[str]) -> bool:
    """Return whether so many of `all_paths` are dropped that a person must confirm it.

    That is ten entries, or at least three and over two thirds of them. Leave moves out of `dropped`.
    `all_paths` is read only if the answer depends on it, so it may be a generator that runs git.
    """
    lost = count(dropped)
    return lost >= _MANY or (lost > _FEW and 3 * lost > 2 * count(all_paths))


def count(paths: Iterable[str]) -> int:
    """Count entries, attachments and skills. All files of a skill count as one, and settings as none."""
    return len(
        {_counted_as(path) for path in paths if layout.is_committable(path) and not layout.is_own_file(path)}
    )


def _counted_as(path: str) -> str:
    if not layout.in_skills(path):
        return path
    return "/".join(path.split("/")[: 2 if path.startswith(f"{layout.SKILLS}/") else 4])
