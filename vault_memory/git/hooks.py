"""Installing the vault's git hooks. Git doesn't clone them, so they come from the package."""

import itertools
import os
import re
import shlex
import sys
from pathlib import Path

from vault_memory.base import resources
from vault_memory.base.files import replace_file
from vault_memory.git.direct import HOOKS, config_has
from vault_memory.git.repository import Repository

_FOR_WORKTREES = "vault-memory/worktrees.config"
_MARK = b"# Installed by vault-memory"


def in_place(repository: Repository) -> bool:
    """Tell whether a manual commit would be scanned, by this installation or another."""
    hooks = [repository.git_dir / "hooks" / name for name in HOOKS]
    return _configured(repository) and all(
        _MARK in _read(hook) and os.access(hook, os.X_OK) for hook in hooks
    )


def install(repository: Repository, allowed: Path) -> bool:
    """Update the hooks, chaining any that someone else put there. Return whether anything changed."""
    changed = not _configured(repository)
    if changed:
        repository.configure(_settings(repository))
    included, hooks = repository.git_dir / _FOR_WORKTREES, repository.git_dir / "hooks"
    quoted = re.sub(r'["\\]', r"\\\g<0>", hooks.as_posix())
    if _read(included) != (setting := os.fsencode(f'[core]\n\thooksPath = "{quoted}"\n')):
        replace_file(included, setting)
    for name in HOOKS:
        hook = hooks / name
        script, present = _script(name, allowed), _read(hook)
        if present == script and os.access(hook, os.X_OK):
            continue
        # A crash can leave a hook full of zeros, which would fail every commit if it were chained.
        if hook.is_symlink() or (present.strip(b"\0") and _MARK not in present):
            _chain(hook)
        replace_file(hook, script, 0o700)
        changed = True
    return changed


def _settings(repository: Repository) -> dict[str, str]:
    """Return the settings that the user's own git needs in this repository."""
    usual = repository.git_dir == repository.work_tree / ".git"
    return {
        # A global core.hooksPath would silently skip our hooks.
        "core.hooksPath": ".git/hooks" if usual else (repository.git_dir / "hooks").as_posix(),
        # That path survives moving the vault, but leads nowhere from a linked work tree.
        "includeIf.gitdir:./worktrees/.path": _FOR_WORKTREES,
        # The default strategy pairs small files that share front matter as renames,
        # and can then merge one entry's edit into another.
        "pull.twohead": "resolve",
    }


def _configured(repository: Repository) -> bool:
    settings = _settings(repository).items()
    return all(config_has(repository.git_dir, key.rpartition(".")[2], value) for key, value in settings)


def _script(name: str, allowed: Path) -> bytes:
    values = {"HOOK": name, "PYTHON": sys.executable, "LIBRARY": resources.IMPORT_ROOT, "ALLOWED": allowed}
    shim = (resources.HOOKS / "git" / "shim.sh").read_text(encoding="utf-8")
    return os.fsencode(re.sub("@([A-Z]+)@", lambda slot: shlex.quote(str(values[slot[1]])), shim))


def _chain(hook: Path) -> None:
    for number in itertools.count(1):
        chained = hook.with_name(f"{hook.name}.chained{number if number > 1 else ''}")
        if not os.path.lexists(chained) or _read(chained) == _read(hook):
            hook.replace(chained)
            return


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
