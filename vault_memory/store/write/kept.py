"""The folder where recovery and `doctor` keep what they replace. It is not searched, committed or synced."""

import shutil
from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path

from vault_memory.base import files
from vault_memory.base.dates import now
from vault_memory.base.paths import VaultPaths
from vault_memory.base.text import plural

GIT = "git"
"""The subfolder for parts of a repository. They are compressed, so every purge erases them unread."""


def keep(vault: VaultPaths, reason: str, items: Mapping[str, bytes | Path]) -> Path:
    """Save `items` durably under their relative names, in a new folder, and return that folder.

    A path is copied recursively. The caller removes the original afterwards.
    """
    files.make_folder(vault.kept)
    name = f"{now():%Y-%m-%d-%H%M%S}-{reason}"
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    folder = next(vault.kept / name for name in names if not (vault.kept / name).exists())
    folder.mkdir(mode=0o700)
    for path, item in items.items():
        place = folder / path
        place.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(item, bytes):
            place.write_bytes(item)
        elif item.is_dir() and not item.is_symlink():
            shutil.copytree(item, place, symlinks=True, dirs_exist_ok=True)
        else:
            shutil.copy2(item, place, follow_symlinks=False)
    files.flush([*(place for place in folder.rglob("*") if not place.is_symlink()), folder, vault.kept])
    return folder


def folders(vault: VaultPaths) -> list[Path]:
    """Return one folder for each recovery or repair, oldest first."""
    return sorted(folder for folder in vault.kept.glob("*") if folder.is_dir())


def notice(vault: VaultPaths) -> str | None:
    """Return a reminder of what is kept, for as long as the owner has not deleted it."""
    if not (found := folders(vault)):
        return None
    what = plural(len(found), "interrupted write or repair", "interrupted writes or repairs")
    return (
        f"Files from {what} are kept in {found[0] if len(found) == 1 else vault.kept}. "
        "Copy back what you want, then delete that folder."
    )


def contents(vault: VaultPaths) -> list[tuple[str, Path]]:
    """Return each kept file, except for parts of a repository, with the name that it was kept under."""
    return [
        (file.relative_to(folder).as_posix(), file)
        for folder in folders(vault)
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not file.is_symlink() and not file.is_relative_to(folder / GIT)
    ]


def erase_git(vault: VaultPaths) -> None:
    """Durably delete all kept parts of a repository, and the folders that are left empty."""
    for folder in folders(vault):
        if (folder / GIT).exists():
            files.remove_all(folder / GIT)
    remaining = sorted((place for place in vault.kept.rglob("*") if place.is_dir()), reverse=True)
    for folder in remaining:
        if not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()
    files.flush([*remaining, vault.kept])
