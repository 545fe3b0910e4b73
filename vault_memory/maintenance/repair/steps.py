"""What every step of a repair uses: the findings that it yields, and backups of what it replaces."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from vault_memory.base import files
from vault_memory.base.paths import VaultPaths
from vault_memory.git.direct import git_dir
from vault_memory.store.write import kept

State = Literal["ok", "repaired", "warning", "problem"]
Findings = Iterator[tuple[State, str]]


class Backups:
    """Copies of files of the vault or its repository, in one folder that is created when first needed."""

    def __init__(self, vault: VaultPaths) -> None:
        self.folder: Path | None = None
        self._vault = vault

    def keep(self, file: Path) -> None:
        """Copy `file`, if it exists. An earlier copy is left alone, since it is the original."""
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
        files.remove(file)

    def replace(self, file: Path, data: bytes) -> None:
        self.keep(file)
        files.replace_file(file, data)
