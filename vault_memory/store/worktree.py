"""The vault's files on disk. Links are never followed, and hidden and temporary files are skipped."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.text import is_binary, legible, one_line
from vault_memory.git.repository import Repository
from vault_memory.scanner import redact
from vault_memory.store.format import layout

_EDITOR_JUNK = re.compile(
    r"(?:\.|~\$).* | \#.*\# | __pycache__ | node_modules | Thumbs\.db | desktop\.ini"
    r"| .*(?: ~ | \.(?:sw[a-p]|tmp|bak|orig) )",
    re.VERBOSE | re.DOTALL,
)


def is_editor_junk(name: str) -> bool:
    """Return whether a file or folder is hidden, or left behind by an editor or a system."""
    if name[-3:] == ".md" and name[0] not in ".~":  # nearly every file; this saves a tenth of a walk
        return False
    return bool(_EDITOR_JUNK.fullmatch(name))


class WorkTree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def walk(self, on_folder: Callable[[str], None] | None = None) -> Iterator[tuple[str, os.stat_result]]:
        """Yield every file and link that is not ignored, and each unreadable folder with a trailing slash.

        `on_folder` is called with each folder before it is listed.
        """
        ignored = self._ignore_rules()
        folders = [""]
        while folders:
            prefix = folders.pop()
            if on_folder:
                on_folder(prefix)
            # A folder that vanishes during the walk is skipped.
            with suppress(FileNotFoundError, NotADirectoryError), _listing(self.root / prefix) as listing:
                for item in listing:
                    path = prefix + item.name
                    if is_editor_junk(item.name) and path not in layout.OWN_FILES:
                        continue
                    if item.is_dir(follow_symlinks=False):
                        path += "/"
                        if os.access(self.root / path, os.R_OK | os.X_OK):
                            folders.append(path)
                            continue
                    if not (ignored and ignored(path)):
                        try:
                            yield path, item.stat(follow_symlinks=False)
                        except FileNotFoundError:
                            continue

    def skips(self, path: str) -> bool:
        """Return whether `walk` would skip `path`."""
        if path not in layout.OWN_FILES and any(map(is_editor_junk, path.split("/"))):
            return True
        return self.ignores(path)

    def ignores(self, path: str) -> bool:
        """Return whether `path` matches .vaultignore."""
        ignored = self._ignore_rules()
        return bool(ignored and ignored(path))

    def repository_around(self, path: str) -> str | None:
        """Return the folder above `path` that is another git repository, if there is one."""
        folders = layout.folders_above(path)
        return next((folder for folder in folders if (self.root / folder / ".git").exists()), None)

    def locate(self, path: str) -> Path:
        """Return the location of `path` on disk, refusing one that would leave the vault."""
        place = self.root
        for name in path.split("/"):
            if name in ("", ".", "..") or name.lower() == ".git":
                raise VaultError(f"{one_line(path, 100)} is not a path inside the vault.")
            place /= name
            if place.is_symlink():
                raise VaultError(f"{place} is a link, and links are not followed. Put the real thing there.")
        return place

    def read(self, path: str) -> bytes | None:
        """Return the bytes of a file, or None if there is none."""
        place = self.locate(path)
        try:
            status = place.stat()
            if not stat.S_ISREG(status.st_mode):
                return None
            if status.st_size > (limit := layout.size_limit(path)):
                name = one_line(redact(place.name), 100)
                raise VaultError(f"{name} is over {limit:,} bytes. Split it, or move it out.")
            return place.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def has_lost_ignore_rules(self) -> bool:
        """Return whether .vaultignore or .gitignore is damaged, so that ignored files may look new."""
        return self._rules_in(layout.IGNORE) is None or self._rules_in(".gitignore") is None

    def _rules_in(self, path: str) -> bytes | None:
        """Read a file of ignore rules. Return None if it cannot be opened, or holds zeros after a crash."""
        try:
            rules = self.read(path) or b""
        except OSError:
            return None
        except VaultError:
            return b""  # the loader reports a link or an oversized file like any other
        return None if _is_binary(rules) else rules

    def _ignore_rules(self) -> Callable[[str], bool] | None:
        rules = self._rules_in(layout.IGNORE)
        if rules is None:
            rules = _committed_rules(self.root, (self.root / layout.IGNORE).stat().st_ctime_ns)
        return _compiled(rules)


_is_binary = lru_cache(maxsize=4)(is_binary)  # the same rules are read again for each path


@lru_cache(maxsize=4)
def _committed_rules(root: Path, _ctime: int) -> bytes:
    """Return the last committed .vaultignore. `_ctime` makes the cached result expire with the file."""
    try:
        return Repository(root).committed_bytes(layout.IGNORE)
    except VaultError:
        return b""


@contextmanager
def _listing(folder: Path) -> Iterator[Iterator[os.DirEntry[str]]]:
    """List a folder by descriptor, so that each `stat` resolves only a name. That saves 8% of a walk."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if os.scandir in os.supports_fd else None
    try:
        with os.scandir(folder if descriptor is None else descriptor) as listing:
            yield listing
    finally:
        if descriptor is not None:
            os.close(descriptor)


@lru_cache(maxsize=4)
def _compiled(rules: bytes) -> Callable[[str], bool] | None:
    lines = [line for line in legible(rules).split("\n") if line.strip() and not line.startswith("#")]
    if not lines:
        return None
    from pathspec import GitIgnoreSpec  # it takes about 18 ms to import, and most vaults have no rules

    valid = []
    for line in lines:
        with suppress(ValueError, re.error):  # git also skips a pattern that it cannot parse
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return lru_cache(maxsize=None)(GitIgnoreSpec.from_lines(valid).match_file)
