"""Erasing and redacting the files on disk that a checkout does not update."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_memory.base.files import flush, replace_file
from vault_memory.maintenance.purge.plan import PurgePlan
from vault_memory.maintenance.purge.versions import StoredVersion
from vault_memory.scanner.contents import BLOCK
from vault_memory.store.format import layout


def attachments(plan: PurgePlan) -> list[StoredVersion]:
    """Return the committed files that change and are large or not Markdown, as they are on disk."""
    root = plan.inventory.repository.work_tree
    changing = ((version, root / version.path) for version in plan.inventory.clean if version in plan.files)
    return [
        replace(version, origin=file)
        for version, file in changing
        if file.is_file() and not file.is_symlink()
        if not layout.is_markdown(version.path) or file.stat().st_size > BLOCK
    ]


def clean(plan: PurgePlan, versions: Iterable[StoredVersion]) -> None:
    """Durably erase, redact or rename those of `versions` that the plan changes."""
    folders: set[Path] = set()
    for version in filter(plan.files.__contains__, versions):
        file, path = version.origin, plan.files[version]
        assert isinstance(file, Path)
        parents = file.parents[: version.path.count("/") + 1]
        if path:
            mode = file.stat().st_mode & 0o777
            replace_file(parents[-1] / path, plan.rules.redactor.redacted(version), mode)
        if path != version.path:
            file.unlink()
            folders.update(parents)
            with suppress(OSError):  # a folder's name may contain the text too
                for folder in parents[:-2]:
                    folder.rmdir()
    for project in plan.projects:
        top = plan.inventory.repository.work_tree / layout.PROJECTS / project
        folders.add(top.parent)
        for empty in sorted([top, *top.rglob("*")], reverse=True):
            with suppress(OSError):
                empty.rmdir()
    flush(folders)
