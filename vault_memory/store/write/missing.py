"""Telling files that have gone missing from files that the owner deleted.

A cloud folder evicts files, a disk comes unmounted, a script goes wrong. Committed as deletions,
those would be synced to every machine, so they are held back until a person says otherwise.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PurePosixPath

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush, replace_file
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

    unconfirmed: frozenset[str] = frozenset()  # until a person agrees
    evicted: frozenset[str] = frozenset()  # ever, since a placeholder shows that they exist
    skipped: frozenset[str] = frozenset()  # ever, since this disk cannot hold them
    moved: Mapping[str, str] = field(default_factory=dict)  # old path -> new; only together with the new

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
    """Sort the uncommitted deletions. Moves, and a few files deleted on purpose, are left out."""
    tree = WorkTree(repository.work_tree)
    gone = {path for path in _with_letter("D", status, tree) if not os.path.lexists(tree.root / path)}
    if not gone or not status.head:
        return Missing()
    unmade = gone & read_skipped_paths(repository).keys()
    gone -= unmade
    evicted = {path for path in gone if _has_placeholder(tree.root, path)}
    # While files come back one by one, the last few are no more deleted than the first were.
    lost, noted = gone - evicted, _noted(repository)
    remembered = {path for path in lost if _digest(path) in noted}
    moved = _moved(repository, status, lost)
    lost -= moved.keys()
    if not is_many(lost | evicted, _committed(repository, status.head)):
        lost &= remembered
    return Missing(frozenset(lost), frozenset(evicted), frozenset(unmade), moved)


def remember(repository: Repository, missing: Missing) -> None:
    """Note what is held back, under the write lock."""
    if not missing.unconfirmed:
        _note(repository).unlink(missing_ok=True)
    elif (digests := set(map(_digest, missing.unconfirmed))) != _noted(repository):
        replace_file(_note(repository), "\n".join(sorted(digests)).encode())


def restore(repository: Repository, paths: Collection[str]) -> None:
    """Bring missing files back from the last commit. Hold the write lock, but not the index's."""
    if absent := [path for path in paths if not os.path.lexists(repository.work_tree / path)]:
        repository.restore(absent)
        places = map(PurePosixPath, absent)
        flush(repository.work_tree / part for place in places for part in (place, *place.parents))


def _with_letter(letter: str, status: Status, tree: WorkTree) -> list[str]:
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
    for path in _with_letter("A", status, tree) if gone else ():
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


def _note(repository: Repository) -> Path:
    return repository.state.held_back


def _noted(repository: Repository) -> set[str]:
    with suppress(FileNotFoundError):
        return set(_note(repository).read_text("ascii", errors="replace").split())
    return set()


def _digest(path: str) -> str:
    """The note holds no names, which a purge would have to erase."""
    return sha256(os.fsencode(path)).hexdigest()[:16]


def is_many(dropped: Collection[str], held: Iterable[str]) -> bool:
    """Tell whether losing these paths, of all that the vault `held`, is more than a little tidying.

    That is ten entries, or from three on, more than two thirds of them. Leave moves out of `dropped`.
    `held` is read only if the answer depends on it, so it may be a generator that runs git.
    """
    lost = count(dropped)
    return lost >= _MANY or (lost > _FEW and 3 * lost > 2 * count(held))


def count(paths: Iterable[str]) -> int:
    """Count notes and attachments. A skill is one, whatever its files, and settings are none."""
    return len(
        {_unit(path) for path in paths if layout.is_committable(path) and not layout.is_own_file(path)}
    )


def _unit(path: str) -> str:
    if not layout.in_skills(path):
        return path
    return "/".join(path.split("/")[: 2 if path.startswith(f"{layout.SKILLS}/") else 4])
