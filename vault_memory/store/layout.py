"""What a path in the vault means. Paths here are relative, with forward slashes."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from vault_memory.entry import Target, Tier

SETTINGS = "vault.toml"
IGNORE = ".vaultignore"
OWN_FILES = ("README.md", "STANDING.md", SETTINGS, IGNORE, ".gitignore", ".gitattributes")
PROJECTS = "projects"
PROJECT_FILE = "project.toml"
SKILLS = "skills"

_GLOBAL_FOLDERS: dict[str, Target] = {"memory": "memory", "user": "user", "failures": "failure"}
_PROJECT_FOLDERS: dict[str, Target] = {"memory": "project", "failures": "failure"}
TOP_FOLDERS = (*_GLOBAL_FOLDERS, SKILLS, PROJECTS)
_SLUG_BYTES = 48


@dataclass(frozen=True)
class Folder:
    """Where one target's entries live in one scope. Each has its own cap."""

    target: Target
    project: str | None = None

    @property
    def path(self) -> str:
        name = {"user": "user", "failure": "failures"}.get(self.target, "memory")
        return f"{PROJECTS}/{self.project}/{name}" if self.project else name

    def directory(self, tier: Tier, created: datetime) -> str:
        """Where we file an entry. A folder a month keeps git's trees small."""
        return self.path if tier == "core" else f"{self.path}/extended/{created:%Y-%m}"


def place_of(path: str) -> tuple[Folder, Tier] | None:
    """Give the folder and tier of whatever is at `path`, or None outside the folders of entries."""
    project, parts = _scoped(path)
    target = (_PROJECT_FOLDERS if project else _GLOBAL_FOLDERS).get(parts[0])
    if target is None or len(parts) < 2:
        return None
    return Folder(target, project), "core" if len(parts) == 2 else "extended"


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def in_skills(path: str) -> bool:
    _, parts = _scoped(path)
    return parts[0] == SKILLS and len(parts) > 1


def is_own_file(path: str) -> bool:
    project, parts = _scoped(path)
    return parts == [PROJECT_FILE] if project else path in OWN_FILES


def belongs(path: str) -> bool:
    """Tell whether automatic commits take this file."""
    return is_markdown(path) or is_own_file(path) or in_skills(path)


def project_file(project: str) -> str:
    return f"{PROJECTS}/{project}/{PROJECT_FILE}"


def slug(text: str) -> str:
    """Give the first few words of `text` in a form that any file system takes."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text[:300]).lower().replace("'", ""))
    whole = "-".join(words).encode()
    cut = whole[:_SLUG_BYTES].decode(errors="ignore")
    return cut.rpartition("-")[0] or cut if len(whole) > _SLUG_BYTES else cut


def _scoped(path: str) -> tuple[str | None, list[str]]:
    parts = path.split("/")
    return (parts[1], parts[2:]) if parts[0] == PROJECTS and len(parts) > 2 else (None, parts)
