"""File names on a disk that takes names differing only in case or Unicode form for the same."""

import os
import re
import sys
import unicodedata
from contextlib import suppress
from functools import cached_property
from pathlib import Path


def folded(path: str) -> str:
    """Give a key that is equal for any names that some disk would confuse."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).casefold())


class Spelling:
    """It remembers the folders that it has listed, so make a new one after files have changed."""

    def __init__(self, work_tree: Path, git_dir: Path) -> None:
        self._work_tree = work_tree
        self._git_dir = git_dir
        self._listings: dict[Path, dict[str, list[str]]] = {}

    @cached_property
    def is_loose(self) -> bool:
        """Whether a file here may answer to several names."""
        return (self._git_dir / "head").exists() or self._precomposes

    def of(self, path: str) -> str:
        """Give the name that git would list for `path`: the disk's own spelling, as far as it exists."""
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
        with suppress(OSError):
            if re.search(rb"(?im)^\s*precomposeunicode\s*=\s*true", (self._git_dir / "config").read_bytes()):
                return sys.platform == "darwin"
        return False

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            with suppress(OSError):
                for item in folder.iterdir():
                    listing.setdefault(folded(item.name), []).append(item.name)
        return self._listings[folder]
