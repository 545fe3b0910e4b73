"""A second copy of git's config, which is the only place that holds the remote's address."""

from contextlib import suppress
from pathlib import Path

from vault_memory.base.files import replace_file
from vault_memory.git.repository import Repository


def path(repository: Repository) -> Path:
    return repository.state.config_backup


def save(repository: Repository) -> None:
    """Copy the config for `doctor` to restore. Call it when the config has just been seen to work."""
    backup = path(repository)
    with suppress(OSError):
        config = (repository.git_dir / "config").read_bytes()
        if not backup.exists() or backup.read_bytes() != config:
            replace_file(backup, config)
