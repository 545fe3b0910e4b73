"""File names on a disk that ignores differences of case or Unicode form."""

import os
import unicodedata
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vault_memory.base import process
from vault_memory.git.direct import config_has


def folded(path: str) -> str:
    """Return a key that is equal for any names that some disk would confuse."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).casefold())


class Spelling:
    """How the disk spells names. It caches folder listings, so make a new one after files have changed."""

    def __init__(self, work_tree: Path, git_dir: Path) -> None:
        self._work_tree = work_tree
        self._git_dir = git_dir
        self._listings: dict[Path, dict[str, list[str]]] = {}

    @cached_property
    def is_loose(self) -> bool:
        """Whether a file here can be opened under several spellings."""
        return (self._git_dir / "head").exists() or self._precomposes

    def of(self, path: str) -> str:
        """Return the name that git would list for `path`: the disk's own spelling, as far as it exists."""
        if not self.is_loose:
            return path
        place = self._work_tree
        for name in path.split("/"):
            alike = self._listing(place).get(folded(name), [])
            is_alias = alike and name not in alike and os.path.lexists(place / name)
            place /= alike[0] if is_alias else name
        return self.for_git(place.relative_to(self._work_tree).as_posix())

    def is_exact(self, path: str) -> bool:
        return self.of(path) == self.for_git(path)

    def for_git(self, path: str) -> str:
        """On macOS, git records names in composed form, whichever form the disk has."""
        return path if path.isascii() or not self._precomposes else unicodedata.normalize("NFC", path)

    @cached_property
    def _precomposes(self) -> bool:
        return process.MACOS and config_has(self._git_dir, "precomposeunicode", "true")

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            with suppress(OSError):
                for item in folder.iterdir():
                    listing.setdefault(folded(item.name), []).append(item.name)
        return self._listings[folder]
