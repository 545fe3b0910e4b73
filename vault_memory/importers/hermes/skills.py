"""pi-hermes-memory's skills: folders that may nest, and the single files of older versions."""

from collections.abc import Iterator
from pathlib import Path

from vault_memory.importers.items import SkillItem
from vault_memory.importers.source_folder import SourceFolder, is_file, is_folder
from vault_memory.store.format.layout import is_markdown
from vault_memory.store.format.skill_file import FILE
from vault_memory.store.projects import Project
from vault_memory.store.worktree import is_editor_junk


def read(source: SourceFolder, top: Path, project: Project | None) -> Iterator[SkillItem]:
    """Yield folders first, so that a skill keeps its name when its older single file is still there."""
    folders = [top]
    flat: list[Path] = []
    seen: set[Path] = set()
    for folder in folders:
        if not is_folder(folder) or folder.resolve() in seen:  # people link skills in, and links can loop
            continue
        seen.add(folder.resolve())
        children = [path for path in source.children(folder) if not is_editor_junk(path.name)]
        main = next((path for path in children if path.name.upper() == FILE.upper()), None)
        if main and folder != top:
            yield from _skill(source, main, folder.name, project, _companions(source, main))
        else:
            folders += filter(is_folder, children)
            flat += (path for path in children if not is_folder(path))
    for path in flat:
        if is_file(path) and is_markdown(path.name) and path.stem.lower() != "readme":
            yield from _skill(source, path, path.stem, project, {})
        else:
            source.skip(path, "it is not a skill or part of one")


def _skill(
    source: SourceFolder, path: Path, name: str, project: Project | None, companions: dict[str, Path]
) -> Iterator[SkillItem]:
    if (data := source.read_text(path)) is not None:
        yield SkillItem(
            source=source.label(path), name=name, data=data, project=project, companions=companions
        )


def _companions(source: SourceFolder, main: Path) -> dict[str, Path]:
    files = (path for path in source.files(main.parent) if path != main)
    return {path.relative_to(main.parent).as_posix(): path for path in files}
