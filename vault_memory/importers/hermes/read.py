"""Reading everything in a pi-hermes-memory directory into a batch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.config.settings import CAP_KEYS, setting_named
from vault_memory.importers.hermes import database, skills
from vault_memory.importers.hermes.database import DatabaseCopy
from vault_memory.importers.hermes.entries import EntryCollector
from vault_memory.importers.hermes.layout import HERMES_CONFIG, STANDING, HermesLayout, directories_with_data
from vault_memory.importers.items import ImportBatch, RuleItem, SettingItem
from vault_memory.importers.source_folder import SourceFolder
from vault_memory.store.format import standing_file

# Its settings have the same names here. An imported folder must not be able to set any of our other keys,
# since some of them name commands and endpoints.
_INHERITED_SETTINGS = """
    memoryMode memoryPolicyStyle memoryPolicyCustomText memoryCharLimit userCharLimit projectCharLimit
    memoryOverflowStrategy autoConsolidate overflowGraceMs consolidationTimeoutMs
    autoConsolidationWarnOnFailure reviewEnabled reviewTransport reviewRecentMessages nudgeInterval
    nudgeToolCalls flushOnCompact flushOnShutdown flushMinTurns flushRecentMessages correctionDetection
    correctionStrongPatterns correctionWeakPatterns correctionNegativePatterns correctionDirectiveWords
    failureInjectionEnabled failureInjectionMaxAgeDays failureInjectionMaxEntries standingInstructionsEnabled
    sessionSearch.variant memoryDir projectsMemoryDir llmModelOverride llmThinkingOverride childExtensionPaths
"""


@contextmanager
def open_directory(directory: Path | None, home: Home) -> Iterator[tuple[ImportBatch, list[DatabaseCopy]]]:
    """Yield the batch, and open copies of the databases, which also hold conversations."""
    layout, batch = HermesLayout.locate(directory, home), ImportBatch("pi-hermes-memory")
    source = SourceFolder(layout.agent, batch)
    if directory is None:
        batch.warnings += (
            f"{other} holds memories too. Import them with `vault-memory import hermes {other}`."
            for other in directories_with_data(home)
            if other != layout.agent
        )
    if layout.config is None:
        batch.skip(HERMES_CONFIG, "it is not a JSON object, so the defaults applied")
    settings = list(_settings(layout.config or {}, batch))
    batch.local_settings += (setting for setting in settings if setting.key not in CAP_KEYS)

    with database.copies(source, layout.global_roots) as databases:
        collector = EntryCollector(source)
        for path, target, project in layout.entry_files(source):
            if (data := source.read(path, limits.SCAN_BYTES)) is not None:
                collector.add_file(path, data, target, project)
        for copy in databases:
            for row in copy.memories():
                collector.add_row(row)
        batch.items += collector.by_id.values()
        for root in layout.global_roots:
            batch.items += _rules(source, root / STANDING)
            batch.items += skills.read(source, root / "skills", None)
        for folder, project in layout.project_folders(source):
            batch.items += skills.read(source, folder / "skills", project)
        batch.items += (setting for setting in settings if setting.key in CAP_KEYS)
        layout.report_unread_files(source)
        yield batch, databases


def _rules(source: SourceFolder, path: Path) -> Iterator[RuleItem]:
    for line, rule in standing_file.located(source.read_text(path)):
        yield RuleItem(f"{source.label(path)}:{line + 1}", rule)


def _settings(table: Mapping[str, Any], batch: ImportBatch) -> Iterator[SettingItem]:
    for name, given in table.items():
        pairs = {f"{name}.{key}": v for key, v in given.items()} if isinstance(given, dict) else {name: given}
        for key, value in pairs.items():
            label = f"{HERMES_CONFIG}, {key}"
            if key not in _INHERITED_SETTINGS.split():
                batch.skip(label, "pi-hermes-memory has no such setting")
            elif value is not None:
                try:
                    yield SettingItem(label, key, setting_named(key).convert(value))
                except VaultError as error:
                    batch.skip(label, str(error))
