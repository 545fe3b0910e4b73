"""Where things live on this machine."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vault_memory.base.errors import VaultError
from vault_memory.base.files import make_folder


def expanded(path: str | os.PathLike[str]) -> Path:
    """Read `~` as a shell does, which leaves an unknown user's name alone. pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def from_variable(name: str, default: str | Path) -> Path:
    """The folder that an environment variable names."""
    return _absolute(os.environ.get(name) or default)


def agent_dir() -> Path:
    """Selesai's agent directory. Every host uses it, so that all of them share one memory."""
    return from_variable("SELESAI_CODING_AGENT_DIR", "~/.selesai/agent")


def pi_dir() -> Path:
    return from_variable("PI_CODING_AGENT_DIR", "~/.pi/agent")


def claude_code_dir() -> Path:
    return from_variable("CLAUDE_CONFIG_DIR", "~/.claude")


def codex_dir() -> Path:
    return from_variable("CODEX_HOME", "~/.codex")


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls, given: str | os.PathLike[str] | None = None) -> Self:
        chosen = given or os.environ.get("VAULT_MEMORY_HOME")
        return cls(_absolute(chosen) if chosen else agent_dir() / "vault-memory")

    @property
    def config(self) -> Path:
        """This machine's settings."""
        return self.root / "config.toml"

    @property
    def state(self) -> Path:
        """Caches, safe to delete."""
        return self.root / "state"

    @property
    def data(self) -> Path:
        """Local data that is kept and never synced."""
        return self.root / "data"

    @property
    def allowed(self) -> Path:
        """Fingerprints of the scanner's false alarms."""
        return self.data / "allowed.txt"

    @property
    def kept(self) -> Path:
        """What recovery and `doctor` have replaced."""
        return self.data / "kept"

    @property
    def vault(self) -> Path:
        """The git work tree."""
        return self.root / "vault"

    def create(self) -> None:
        """Make the folders that are missing, readable by their owner only."""
        if not os.path.lexists(self.vault) and os.path.lexists(self.root / "vault.toml"):
            raise VaultError(
                f"{self.root} is a vault, and home is the folder around one. Set VAULT_MEMORY_HOME to the "
                "folder that holds it as vault/, which may be a link."
            )
        try:
            for folder in (self.root, self.data, self.vault):
                make_folder(folder)
        except OSError as error:
            raise VaultError(
                f"Cannot use {error.filename} as a folder for memory: {error.strerror}. "
                "Fix that path, or set VAULT_MEMORY_HOME to a folder that you can write to."
            ) from error


def _absolute(path: str | os.PathLike[str]) -> Path:
    return expanded(path).absolute()
