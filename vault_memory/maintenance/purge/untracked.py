"""Erasing and redacting the files that no checkout changes for us."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_memory.base import files
from vault_memory.maintenance.purge.plan import PurgePlan
from vault_memory.maintenance.purge.versions import StoredVersion
from vault_memory.scanner.contents import BLOCK
from vault_memory.store.format import layout


def attachments(found: PurgePlan) -> list[StoredVersion]:
    """Give the committed files that change and are not ordinary notes, as they are on disk."""
    root = found.holdings.repository.work_tree
    changing = ((version, root / version.path) for version in found.holdings.clean if version in found.files)
    return [
        replace(version, origin=file)
        for version, file in changing
        if file.is_file() and not file.is_symlink()
        if not layout.is_markdown(version.path) or file.stat().st_size > BLOCK
    ]


def clean(found: PurgePlan, versions: Iterable[StoredVersion]) -> None:
    """Durably erase, redact or rename those of these files that the survey says are to change."""
    folders: set[Path] = set()
    for version in filter(found.files.__contains__, versions):
        file, path = version.origin, found.files[version]
        assert isinstance(file, Path)
        parents = file.parents[: version.path.count("/") + 1]
        if path:
            _write(parents[-1] / path, found.sieve.redactor.redacted(version), file.stat().st_mode & 0o777)
        if path != version.path:
            file.unlink()
            folders.update(parents)
            with suppress(OSError):  # a folder's name may spell the text too
                for folder in parents[:-2]:
                    folder.rmdir()
    for project in found.projects:
        top = found.holdings.repository.work_tree / layout.PROJECTS / project
        folders.add(top.parent)
        for empty in sorted([top, *top.rglob("*")], reverse=True):
            with suppress(OSError):
                empty.rmdir()
    files.flush(folders)


def _write(file: Path, blocks: Iterable[bytes], mode: int) -> None:
    """As `files.replace_file`, for content that may not fit in memory."""
    files.make_folder(file.parent)
    draft = file.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("wb") as stream:
            draft.chmod(mode)
            stream.writelines(blocks)
        files.flush([draft])
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    files.flush([file.parent])
