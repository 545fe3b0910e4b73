"""Any folder of notes."""

from pathlib import Path

from vault_memory.errors import VaultError
from vault_memory.importers import source
from vault_memory.importers.haul import Haul, Note
from vault_memory.importers.source import Source
from vault_memory.paths import Home, expanded
from vault_memory.projects import Project

NOTE_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".txt")


def read(given: Path, home: Home, project: Project | None = None) -> Haul:
    """A single note comes in as it would with its folder."""
    given, own = expanded(given), (home.root.resolve(), home.vault.resolve())
    is_note = source.is_file(given)
    root = source.folder(given.parent if is_note else given)
    if any(map(root.is_relative_to, own)):
        raise VaultError(
            f"{root} is vault-memory's own. Notes under the vault's memory/ are searched as they are."
        )
    folder = Source(root, Haul("markdown"))
    for path in [root / given.name] if is_note else folder.files(root, but=own):
        if path.suffix.lower() not in NOTE_SUFFIXES:
            folder.skip(path, "it is not Markdown or plain text")
        elif (data := folder.read_text(path)) is not None:
            note = Note(
                source=folder.label(path),
                owner=project.name.casefold() if project else "",
                data=data,
                place=(root.name, *path.relative_to(root).parts),
                target="project" if project else "memory",
                project=project,
                saved=source.saved(path),
            )
            folder.haul.items.append(note)
    if not folder.haul.items:
        folder.haul.warnings.append(f"{given if is_note else root} holds no notes that can be read.")
    return folder.haul
