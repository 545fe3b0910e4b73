"""The settings in hermes-memory-config.json, which have the same names here."""

from collections.abc import Iterator, Mapping
from typing import Any

from vault_memory.base.errors import VaultError
from vault_memory.config import setting_named
from vault_memory.importers.hermes.layout import CONFIG
from vault_memory.importers.items import ImportBatch, SettingItem

# A folder from elsewhere must not be able to set our own keys, some of which name commands and endpoints.
_INHERITED = """
    memoryMode memoryPolicyStyle memoryPolicyCustomText memoryCharLimit userCharLimit projectCharLimit
    memoryOverflowStrategy autoConsolidate overflowGraceMs consolidationTimeoutMs
    autoConsolidationWarnOnFailure reviewEnabled reviewTransport reviewRecentMessages nudgeInterval
    nudgeToolCalls flushOnCompact flushOnShutdown flushMinTurns flushRecentMessages correctionDetection
    correctionStrongPatterns correctionWeakPatterns correctionNegativePatterns correctionDirectiveWords
    failureInjectionEnabled failureInjectionMaxAgeDays failureInjectionMaxEntries standingInstructionsEnabled
    sessionSearch.variant memoryDir projectsMemoryDir llmModelOverride llmThinkingOverride childExtensionPaths
"""


def read(table: Mapping[str, Any], haul: ImportBatch) -> Iterator[SettingItem]:
    for name, given in table.items():
        pairs = {f"{name}.{key}": v for key, v in given.items()} if isinstance(given, dict) else {name: given}
        for key, value in pairs.items():
            source = f"{CONFIG}, {key}"
            if key not in _INHERITED.split():
                haul.skip(source, "pi-hermes-memory has no such setting")
            elif value is not None:
                try:
                    yield SettingItem(source, key, setting_named(key).convert(value))
                except VaultError as error:
                    haul.skip(source, str(error))
