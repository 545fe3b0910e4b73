"""Putting a haul into the vault as one commit. An item that cannot go in costs only itself."""

import errno
import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.base.text import READ_AS_WINDOWS_1252, plural
from vault_memory.config import CAP_KEYS
from vault_memory.importers import already_imported, settings
from vault_memory.importers.destinations import Destinations
from vault_memory.importers.earlier_notes import Earlier
from vault_memory.importers.items import (
    EntryItem,
    File,
    ImportBatch,
    RuleItem,
    SettingItem,
    SkillItem,
    Skipped,
)
from vault_memory.importers.notes import NoteWriter
from vault_memory.importers.report import Imported, ImportReport
from vault_memory.importers.writer import HereAlreadyError, ItemWriter
from vault_memory.memory import standing
from vault_memory.store import Store, projects
from vault_memory.store.caller import Caller
from vault_memory.store.format import standing_file
from vault_memory.store.format.layout import Folder
from vault_memory.store.projects import Project
from vault_memory.store.write.transaction import Transaction

_Item = EntryItem | File | SkillItem | RuleItem | SettingItem
_BAD_PATH = (errno.ENAMETOOLONG, errno.EACCES)


def apply_import(store: Store, caller: Caller, haul: ImportBatch, *, dry_run: bool) -> ImportReport:
    with _destination(store, dry_run) as destination:
        report = destination.write(
            lambda transaction: _Landing(destination, transaction, haul).run(caller, dry_run),
            hand_edits=not dry_run,
        )
    local = [value for value in haul.settings if value.key not in CAP_KEYS]
    settings.apply_local(store, local, report, dry_run=dry_run)
    return report


@contextmanager
def _destination(store: Store, dry_run: bool) -> Iterator[Store]:
    """A dry run is a transaction that is never committed. It must not be what creates the vault."""
    if dry_run and not (store.vault.root / ".git").exists():
        with tempfile.TemporaryDirectory() as scratch:
            yield Store(Home(Path(scratch)), store.progress)
    else:
        store.prepare()
        yield store


class _Landing:
    def __init__(self, store: Store, transaction: Transaction, haul: ImportBatch) -> None:
        self._store, self._transaction, self._haul = store, transaction, haul
        self._report = ImportReport()
        self._projects = projects.known(store)
        self._homes: dict[Project, Project] = {}
        self._record = already_imported.ImportHistory(transaction, store.vault)

        files: dict[File, Folder] = {}
        for item in haul.items:
            with suppress(VaultError):  # placing it gives the same refusal, which is then reported
                if isinstance(item, File):
                    files[item] = Folder(
                        item.target, self._home_of(item.project).name if item.project else None
                    )
        destinations = Destinations(transaction)
        destinations.prepare(files.items())
        self._earlier = Earlier(transaction, store.home, self._record, haul, files)
        self._placer = ItemWriter(transaction, destinations, haul.tool)
        self._notes = NoteWriter(transaction, destinations, self._record, self._earlier, haul.tool)

    def run(self, caller: Caller, dry_run: bool) -> ImportReport:
        report = self._report
        ids: dict[str, None] = {}
        caps = [value for value in self._haul.settings if value.key in CAP_KEYS]
        items: list[_Item] = [*self._haul.items, *caps]
        for item in self._store.progress(items, "Importing"):
            if self._came_before(item):
                report.unchanged += 1
                continue
            try:
                report.imported.append(imported := self._with_encoding_remark(self._place(item)))
                if not imported.masked and imported.kind != "attachment":
                    ids[item.id] = None
            except VaultError as error:
                report.skipped.append(Skipped(item.source, str(error)))
                if isinstance(error, HereAlreadyError):  # and must not come back once that is removed
                    ids[item.id] = None
            except OSError as error:
                if error.errno not in _BAD_PATH:
                    raise
                report.skipped.append(Skipped(item.source, f"it cannot be placed: {error.strerror}"))

        if any(imported.kind == "standing" for imported in report.imported):
            report.warnings += map(str, standing_file.warnings(self._transaction.read(standing.FILE) or b""))
        if not dry_run:
            report.commit = self._commit(caller, tuple(ids))
        report.warnings += self._transaction.warnings
        return report

    def _commit(self, caller: Caller, ids: tuple[str, ...]) -> str | None:
        count = sum(not imported.masked for imported in self._report.imported)
        message = caller.message(
            already_imported.ACTION, f"Import {plural(count, 'item')} from {self._haul.tool}", ids
        )
        origin = self._earlier.origin
        commit = self._transaction.commit(
            replace(message, trailers=already_imported.trailers(origin, self._notes.receipts))
        )
        self._notes.write_outside_commit()
        already_imported.keep_locally(self._store.vault, origin, self._notes.local_receipts)
        return commit

    def _came_before(self, item: _Item) -> bool:
        if isinstance(item, File):
            return item in self._earlier.sources and self._earlier.has(item)
        return self._record.has(item.id)

    def _place(self, item: _Item) -> Imported:
        if isinstance(item, SettingItem):
            return settings.place_cap(self._transaction, item)
        if isinstance(item, RuleItem):
            return self._placer.rule(item)
        project = self._home_of(item.project) if item.project else None
        name = project.name if project else None
        if isinstance(item, EntryItem):
            imported = self._placer.memory(item, name)
        elif isinstance(item, SkillItem):
            imported = self._placer.skill(item, name)
            self._place_companions(item, imported.path)
        else:
            imported = self._notes.place(item, Folder(item.target, name))
        if project:
            projects.record(self._transaction, project)
        return imported

    def _with_encoding_remark(self, imported: Imported) -> Imported:
        """The vault's copy is UTF-8, so only this report can say that the source's encoding was a guess."""
        if self._haul.windows_1252.isdisjoint((imported.source, imported.source.rpartition(":")[0])):
            return imported
        return replace(imported, remark="; ".join(filter(None, (imported.remark, READ_AS_WINDOWS_1252))))

    def _place_companions(self, skill: SkillItem, path: str) -> None:
        for name, file in skill.companions.items():
            try:
                self._placer.companion(f"{PurePosixPath(path).parent}/{name}", file)
            except VaultError as error:
                self._report.skipped.append(
                    Skipped(f"{PurePosixPath(skill.source).parent}/{name}", str(error))
                )

    def _home_of(self, project: Project) -> Project:
        """The vault's project for one of the source's."""
        if project not in self._homes:
            for finding in self._transaction.guard.findings("\n".join((project.name, *project.names))):
                raise VaultError(f"its project's name matches the rule {finding.rule}")
            self._homes[project] = self._match(project)
            self._projects.append(self._homes[project])
        return self._homes[project]

    def _match(self, project: Project) -> Project:
        in_its_folder = [one for one in self._projects if Project(one.name).has_name(project.name)]
        if not _identity(project):  # only a name is known, as to a checkout outside git
            namesakes = (one for one in self._projects if one.has_name(project.name))
            return next(itertools.chain(in_its_folder, namesakes), project)
        if all(_identity(one) in ((), _identity(project)) for one in in_its_folder):
            return replace(project, name=in_its_folder[0].name) if in_its_folder else project
        # Two repositories with one name, both new to the vault.
        names = (f"{project.name}-{number}" for number in itertools.count(2))
        free = next(name for name in names if not any(one.has_name(name) for one in self._projects))
        return replace(project, name=free)


def _identity(project: Project) -> tuple[str, ...]:
    return (project.root_commit,) if project.root_commit else project.remotes
