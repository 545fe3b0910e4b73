"""Where pi-hermes-memory keeps its files. `status` imports this to ask whether there are any."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vault_memory.base import records
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home, expanded
from vault_memory.base.text import json_value
from vault_memory.config.hosts.pi import Pi, Selesai
from vault_memory.config.settings import Config
from vault_memory.importers import source_folder
from vault_memory.importers.source_folder import SourceFolder, is_file, is_folder
from vault_memory.store import Store
from vault_memory.store.format.entry import Target
from vault_memory.store.projects import Project, folder_name
from vault_memory.store.worktree import is_editor_junk

HERMES_CONFIG = "hermes-memory-config.json"
STANDING = "STANDING.md"
DATABASE = "sessions.db"

_MEMORY = "MEMORY.md"
_ENTRY_FILES: dict[str, Target] = {_MEMORY: "memory", "USER.md": "user", "failures.md": "failure"}
_GLOBAL_FILES = (*_ENTRY_FILES, STANDING, DATABASE)
_DEFAULTS = Config()
_OLD_GLOBAL_ROOT = "memory"
_HOST_FOLDERS = ("skills", "sessions", "extensions", "prompts", "themes", "agents", "bin", "npm", "git")
_BOOKKEEPING = re.compile(r"\Asessions\.db[.-]|lock|migrat", re.IGNORECASE)


def holds_hermes_data(directory: Path, home: Home) -> bool:
    """Tell whether `import hermes` would find anything here, from a few listings."""
    return HermesLayout.of(directory, home).holds_data()


def directories_with_data(home: Home) -> list[Path]:
    """Return those of Selesai's and Pi's agent directories that hold pi-hermes-memory's data."""
    return [directory for directory in _usual_directories() if holds_hermes_data(directory, home)]


def hermes_skill_folders(directory: Path, home: Home) -> list[Path]:
    """Return the folders from which pi-hermes-memory gives its host skills."""
    layout, source = HermesLayout.of(directory, home), SourceFolder(directory)
    roots = (*layout.global_roots, *(folder for folder, _ in layout.project_folders(source)))
    return [root / "skills" for root in roots if root != directory and source.children(root / "skills")]


@dataclass(frozen=True)
class HermesLayout:
    agent: Path
    config: dict[str, Any] | None  # None when the file is broken
    global_roots: tuple[Path, ...]  # the current one first
    project_roots: tuple[Path, ...]

    @classmethod
    def locate(cls, directory: Path | None, home: Home) -> Self:
        """Return the layout of `directory`, or else of the first usual directory that has data."""
        candidates = [source_folder.folder(directory)] if directory else _usual_directories()
        for candidate in (*candidates, *(named / "agent" for named in candidates)):
            # People name the folder in which they saw MEMORY.md, whose projects lie beside it.
            inside = candidate.name in (_DEFAULTS.memory_dir, _DEFAULTS.projects_memory_dir)
            if (layout := cls.of(candidate.parent if inside else candidate, home)).holds_data():
                return layout
        raise VaultError(
            f"There is no pi-hermes-memory data in {' or '.join(map(str, candidates))}. "
            f"Name the directory that holds {_DEFAULTS.memory_dir}/ and {_DEFAULTS.projects_memory_dir}/."
        )

    @classmethod
    def of(cls, agent: Path, home: Home) -> Self:
        theirs, ours = _config(agent, home), Store(home).config

        def folders(key: str, *defaults: str) -> Iterator[Path]:
            given = (theirs or {}).get(key)
            for name in (given.strip(), *defaults) if isinstance(given, str) and given.strip() else defaults:
                path = agent / expanded(name)
                # If the directory was copied from another machine, an absolute path means a folder in it.
                yield path if is_folder(path) else agent / path.name

        # Changing either setting leaves the old folder behind with what it held, so all are read.
        roots = (*folders("memoryDir", ours.memory_dir, _DEFAULTS.memory_dir), agent / _OLD_GLOBAL_ROOT)
        projects = folders("projectsMemoryDir", ours.projects_memory_dir, _DEFAULTS.projects_memory_dir)
        global_roots = _existing(*roots) or ((agent,) if _has_any(agent, *_ENTRY_FILES) else ())
        return cls(agent, theirs, global_roots, _existing(*projects))

    def holds_data(self) -> bool:
        source = SourceFolder(self.agent)
        return any(
            _has_any(root, *_GLOBAL_FILES) or source.children(root / "skills") for root in self.global_roots
        ) or any(source.children(folder) for folder, _ in self.project_folders(source))

    def project_folders(self, source: SourceFolder) -> Iterator[tuple[Path, Project]]:
        current = [path for root in self.project_roots for path in source.children(root) if is_folder(path)]
        older = [
            path
            for path in source.children(self.agent)
            if path.name not in _HOST_FOLDERS and not is_editor_junk(path.name) and _has_any(path, _MEMORY)
        ]
        for path in dict.fromkeys((*current, *older)):
            if path not in self.global_roots and not path.name.startswith(".tmp-"):
                yield path, project_named(path.name)

    def entry_files(self, source: SourceFolder) -> Iterator[tuple[Path, Target, Project | None]]:
        for root in self.global_roots:
            yield from ((root / name, target, None) for name, target in _ENTRY_FILES.items())
        for folder, project in self.project_folders(source):
            yield folder / _MEMORY, "project", project
            yield folder / "failures.md", "failure", project

    def report_unread_files(self, source: SourceFolder) -> None:
        """Report the files that pi-hermes-memory did not read either, in case a person put them there."""
        expected = dict.fromkeys(set(self.global_roots) - {self.agent}, _GLOBAL_FILES)
        expected |= {folder: (_MEMORY, "failures.md") for folder, _ in self.project_folders(source)}
        for folder, names in sorted(expected.items()):
            for path in source.children(folder):
                known = path.name in (*names, "skills") or path in self.project_roots
                if not (known or is_editor_junk(path.name) or _BOOKKEEPING.search(path.name)):
                    source.skip(
                        path, "pi-hermes-memory does not read it. `import markdown` takes other notes"
                    )


def project_named(name: str) -> Project:
    name = os.fsencode(name).decode(errors="replace")
    return Project(folder_name(name), (name,))


def _usual_directories() -> list[Path]:
    return list(dict.fromkeys(host.directory.resolve() for host in (Selesai(), Pi())))


def _config(agent: Path, home: Home) -> dict[str, Any] | None:
    """Return the user's settings. `install` rewrites their file, so read the copy that it made, if any."""
    path = agent / HERMES_CONFIG
    with suppress(OSError, ValueError):
        for record in home.data.glob(f"{home.hermes_settings.name}*.origin"):  # one for each host
            origin, original = Path(records.read_text(record).strip()), record.with_suffix(".original.json")
            if is_file(original) and origin.resolve() in (agent.resolve(), path.resolve()):
                path = original
    try:
        table = json_value(records.read_text(path).strip() or "{}") if is_file(path) else {}
    except OSError:
        return None
    return table if isinstance(table, dict) else None


def _existing(*folders: Path) -> tuple[Path, ...]:
    distinct = {folder.resolve(): folder for folder in folders if is_folder(folder)}
    return tuple(distinct.values())


def _has_any(folder: Path, *names: str) -> bool:
    return any(is_file(folder / name) for name in names)
