"""Keeping whatever a repair replaces or removes."""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from vault_memory.base import files
from vault_memory.base.paths import VaultPaths
from vault_memory.git.direct import git_dir
from vault_memory.store.write import kept

State = Literal["ok", "repaired", "warning", "problem"]
Findings = Iterator[tuple[State, str]]

_NAMED = 5


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    detail: str


def listed(names: Collection[str]) -> str:
    """Name the first few, and count the rest."""
    rest = len(names) - _NAMED
    return ", ".join(islice(names, _NAMED)) + (f" and {rest:,} more" if rest > 0 else "")


class Backups:
    """Copies files of the vault or its repository into one folder, which it makes when first needed."""

    def __init__(self, vault: VaultPaths) -> None:
        self.folder: Path | None = None
        self._vault = vault

    def keep(self, file: Path) -> None:
        """Copy `file`, if it exists. Of two copies the first stays, since it is the original."""
        if not file.is_file():
            return
        self.folder = self.folder or kept.keep(self._vault, "doctor", {})
        repository = git_dir(self._vault.root)
        if file.is_relative_to(repository):
            copy = self.folder / kept.GIT / file.relative_to(repository)
        else:
            copy = self.folder / file.relative_to(self._vault.root)
        if not copy.exists():
            files.make_folder(copy.parent)
            shutil.copyfile(file, copy)
            files.flush([copy, copy.parent])

    def remove(self, file: Path) -> None:
        self.keep(file)
        file.unlink(missing_ok=True)

    def replace(self, file: Path, data: bytes) -> None:
        self.keep(file)
        files.replace_file(file, data)
