"""What a path in the vault means. Paths here are relative, with forward slashes."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from vault_memory.base import limits
from vault_memory.base.text import MARKDOWN_SUFFIXES
from vault_memory.store.format.entry import Target, Tier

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
_OUR_ID = re.compile(r"[a-z][a-z0-9]{9}")
# Only what notes embed is committed unasked. Any other file may be a key store, a database or an archive,
# whose secrets no scan can see.
_ATTACHMENT = re.compile(
    r"""\.(?: avif | bmp | gif | heic | ico | jpe?g | png | svg | tiff? | webp
        | 3gp | aac | flac | m4[av] | mkv | mov | mp[34] | og[gv] | opus | wav | webm
        | docx? | epub | od[pst] | pdf | pptx? | rtf | xlsx?
        | base | bib | canvas | csv | drawio | excalidraw | html? | json | tsv )\Z""",
    re.VERBOSE | re.IGNORECASE,
)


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
    """Give the folder and tier of whatever is at `path`, or None if it has no place among the entries.

    A note outside the folders of entries is an extended memory, so it counts against no cap.
    """
    project, parts = _scoped(path)
    if target := _target(project, parts):
        return Folder(target, project), "core" if len(parts) == 2 else "extended"
    return (Folder("project" if project else "memory", project), "extended") if is_entry(path) else None


def in_known_folder(path: str) -> bool:
    """Tell whether `path` is below memory/, user/ or failures/, the vault's own or a project's."""
    return _target(*_scoped(path)) is not None


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def is_entry(path: str) -> bool:
    return is_markdown(path) and path not in OWN_FILES and not in_skills(path)


def project_of(path: str) -> str | None:
    """Return the project whose folder holds `path`, or None for a global file."""
    return _scoped(path)[0]


def is_attachment(path: str) -> bool:
    """Tell whether a file is of a kind that notes embed. Those are committed and synced, but not searched."""
    return bool(_ATTACHMENT.search(path)) and not in_skills(path)


def in_skills(path: str) -> bool:
    _, parts = _scoped(path)
    return parts[0] == SKILLS and len(parts) > 1


def is_own_file(path: str) -> bool:
    project, parts = _scoped(path)
    return parts == [PROJECT_FILE] if project else path in OWN_FILES


def belongs(path: str) -> bool:
    """Tell whether automatic commits take this file."""
    return is_markdown(path) or is_own_file(path) or in_skills(path) or is_attachment(path)


def size_limit(path: str) -> int:
    """The most bytes that the file at `path` may have."""
    is_companion = in_skills(path) and not is_markdown(path)
    return limits.ATTACHMENT_BYTES if is_companion or is_attachment(path) else limits.FILE_BYTES


def project_file(project: str) -> str:
    return f"{PROJECTS}/{project}/{PROJECT_FILE}"


def chosen_name(path: str, entry_id: str) -> str | None:
    """Give the file name that a person chose. Ours repeat the first words, and a serial says nothing."""
    name = path.rpartition("/")[2].rpartition(".")[0]
    is_ours = _OUR_ID.fullmatch(entry_id) and f"-{entry_id}" in name
    is_serial = name == entry_id and re.search(r"\d{3}", name)
    return None if is_ours or is_serial else name


def slug(text: str) -> str:
    """Give the first few words of `text` in a form that any file system takes."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text[:300]).lower().replace("'", ""))
    whole = "-".join(words).encode()
    cut = whole[:_SLUG_BYTES].decode(errors="ignore")
    return cut.rpartition("-")[0] or cut if len(whole) > _SLUG_BYTES else cut


def _target(project: str | None, parts: list[str]) -> Target | None:
    return (_PROJECT_FOLDERS if project else _GLOBAL_FOLDERS).get(parts[0]) if len(parts) > 1 else None


def _scoped(path: str) -> tuple[str | None, list[str]]:
    parts = path.split("/")
    return (parts[1], parts[2:]) if parts[0] == PROJECTS and len(parts) > 2 else (None, parts)
