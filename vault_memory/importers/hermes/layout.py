"""Where pi-hermes-memory keeps things. It loads little, so that asking whether there is old data is cheap."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vault_memory import config
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home, expanded
from vault_memory.base.text import legible
from vault_memory.config.hosts.pi import Pi, Selesai
from vault_memory.importers import source_folder
from vault_memory.importers.items import ImportBatch
from vault_memory.importers.source_folder import Source, is_file, is_folder
from vault_memory.store.format.entry import Target
from vault_memory.store.format.layout import SETTINGS
from vault_memory.store.projects import Project, folder_name

CONFIG = "hermes-memory-config.json"
STANDING = "STANDING.md"
DATABASE = "sessions.db"

_MEMORY = "MEMORY.md"
_ENTRY_FILES: dict[str, Target] = {_MEMORY: "memory", "USER.md": "user", "failures.md": "failure"}
_GLOBAL_FILES = (*_ENTRY_FILES, STANDING, DATABASE)
_DEFAULTS = config.Config()
_OLD_GLOBAL_ROOT = "memory"
_HOST_FOLDERS = ("skills", "sessions", "extensions", "prompts", "themes", "agents", "bin", "npm", "git")
_BOOKKEEPING = re.compile(r"\Asessions\.db[.-]|lock|migrat", re.IGNORECASE)


def holds_data(directory: Path, home: Home) -> bool:
    """Tell whether `import hermes` would find anything here, from a few listings."""
    return Layout.of(directory, home).holds_data()


def directories_with_data(home: Home) -> list[Path]:
    """Those of Selesai's and Pi's agent directories that hold old data."""
    return [directory for directory in _usual_directories() if holds_data(directory, home)]


@dataclass(frozen=True)
class Layout:
    agent: Path
    config: dict[str, Any] | None  # None when the file is broken
    global_roots: tuple[Path, ...]  # the current one first
    project_roots: tuple[Path, ...]

    @classmethod
    def locate(cls, directory: Path | None, home: Home) -> Self:
        """The layout of a directory that someone named, or else of the first usual one that has data."""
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
        theirs, ours = _config(agent, home), config.load(home.config, home.vault().root / SETTINGS)

        def folders(key: str, *defaults: str) -> Iterator[Path]:
            given = (theirs or {}).get(key)
            for name in (given.strip(), *defaults) if isinstance(given, str) and given.strip() else defaults:
                path = agent / expanded(name)
                # A path that was absolute on another machine names a folder that came along.
                yield path if is_folder(path) else agent / path.name

        # Changing either setting leaves the old folder behind with what it held, so all are read.
        roots = (*folders("memoryDir", ours.memory_dir, _DEFAULTS.memory_dir), agent / _OLD_GLOBAL_ROOT)
        projects = folders("projectsMemoryDir", ours.projects_memory_dir, _DEFAULTS.projects_memory_dir)
        global_roots = _existing(*roots) or ((agent,) if _has_any(agent, *_ENTRY_FILES) else ())
        return cls(agent, theirs, global_roots, _existing(*projects))

    def holds_data(self) -> bool:
        unheard = Source(self.agent, ImportBatch(""))
        return any(
            _has_any(root, *_GLOBAL_FILES) or unheard.children(root / "skills") for root in self.global_roots
        ) or any(unheard.children(folder) for folder, _ in self.project_folders(unheard))

    def project_folders(self, agent: Source) -> Iterator[tuple[Path, Project]]:
        current = [path for root in self.project_roots for path in agent.children(root) if is_folder(path)]
        older = [
            path
            for path in agent.children(self.agent)
            if path.name not in _HOST_FOLDERS
            and not source_folder.is_leftover(path)
            and _has_any(path, _MEMORY)
        ]
        for path in dict.fromkeys((*current, *older)):
            if path not in self.global_roots and not path.name.startswith(".tmp-"):
                yield path, project_named(path.name)

    def entry_files(self, agent: Source) -> Iterator[tuple[Path, Target, Project | None]]:
        for root in self.global_roots:
            yield from ((root / name, target, None) for name, target in _ENTRY_FILES.items())
        for folder, project in self.project_folders(agent):
            yield folder / _MEMORY, "project", project
            yield folder / "failures.md", "failure", project

    def report_strays(self, agent: Source) -> None:
        """Name the files that pi-hermes-memory did not read either, in case a person put them there."""
        expected = dict.fromkeys(set(self.global_roots) - {self.agent}, _GLOBAL_FILES)
        expected |= {folder: (_MEMORY, "failures.md") for folder, _ in self.project_folders(agent)}
        for folder, names in sorted(expected.items()):
            for path in agent.children(folder):
                known = path.name in (*names, "skills") or path in self.project_roots
                if not (known or source_folder.is_leftover(path) or _BOOKKEEPING.search(path.name)):
                    agent.skip(path, "pi-hermes-memory does not read it. `import markdown` takes other notes")


def project_named(name: str) -> Project:
    name = os.fsencode(name).decode(errors="replace")
    return Project(folder_name(name), (name,))


def _usual_directories() -> list[Path]:
    return list(dict.fromkeys(host.directory.resolve() for host in (Selesai(), Pi())))


def _config(agent: Path, home: Home) -> dict[str, Any] | None:
    """The user's settings. `install` rewrites their file to quiet the extension, and keeps the original."""
    path = agent / CONFIG
    with suppress(OSError, ValueError):
        for note in home.data.glob("hermes-memory-config*.origin"):  # one for each host
            origin, original = Path(legible(note.read_bytes()).strip()), note.with_suffix(".original.json")
            if is_file(original) and origin.resolve() in (agent.resolve(), path.resolve()):
                path = original
    try:
        table = json.loads(legible(path.read_bytes()).strip() or "{}") if is_file(path) else {}
    except (OSError, ValueError, RecursionError):
        return None
    return table if isinstance(table, dict) else None


def _existing(*folders: Path) -> tuple[Path, ...]:
    distinct = {folder.resolve(): folder for folder in folders if is_folder(folder)}
    return tuple(distinct.values())


def _has_any(folder: Path, *names: str) -> bool:
    return any(is_file(folder / name) for name in names)
