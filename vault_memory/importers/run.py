"""The three imports, from a folder to a report that is safe to show."""

from dataclasses import replace
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.conversations.archive import Archive
from vault_memory.conversations.import_indexed import import_conversations
from vault_memory.importers import claude_code, hermes, markdown
from vault_memory.importers.apply import apply_import
from vault_memory.importers.items import ImportBatch, Skipped
from vault_memory.importers.report import ImportReport
from vault_memory.store import Store, projects
from vault_memory.store.caller import Caller

_LEFT_OUT = {
    "background": "pi-hermes-memory's own background work",
    "excluded": "excluded by sessionSearch.exclude",
    "forgotten": "forgotten at your request",
}


def from_hermes(store: Store, caller: Caller, directory: Path | None, *, dry_run: bool) -> ImportReport:
    with hermes.opened(directory, store) as (haul, databases):
        report = apply_import(store, caller, haul, dry_run=dry_run)
        orphans = (orphan for database in databases for orphan in database.conversations())
        try:
            outcomes = import_conversations(Archive(store), orphans, dry_run=dry_run)
        except VaultError as error:  # the commit exists, so the report must still be given
            haul.skip("conversations", str(error))
        else:
            report.conversations = outcomes["new"]
            report.unchanged += outcomes["known"]
            for outcome in filter(outcomes.__getitem__, _LEFT_OUT):
                haul.skip(plural(outcomes[outcome], "conversation"), _LEFT_OUT[outcome])
    return _finished(report, haul, store)


def from_claude_code(store: Store, caller: Caller, directory: Path | None, *, dry_run: bool) -> ImportReport:
    haul = claude_code.read(directory, store)
    return _finished(apply_import(store, caller, haul, dry_run=dry_run), haul, store)


def from_markdown(store: Store, caller: Caller, directory: Path, *, dry_run: bool) -> ImportReport:
    haul = markdown.read(
        directory, store.home, projects.named(store, caller.project) if caller.project else None
    )
    return _finished(apply_import(store, caller, haul, dry_run=dry_run), haul, store)


def _finished(report: ImportReport, haul: ImportBatch, store: Store) -> ImportReport:
    """Add what reading found, and mask the names: a file can be called after a secret."""
    shown = store.guard.safe_name
    skipped = dict.fromkeys((*haul.skipped, *report.skipped))
    return replace(
        report,
        imported=[
            replace(one, source=shown(one.source), remark=one.remark and shown(one.remark))
            for one in report.imported
        ],
        skipped=[Skipped(shown(one.source), shown(one.reason).removesuffix(".")) for one in skipped],
        warnings=[*map(shown, (*haul.warnings, *report.warnings))],
    )
