"""Imported settings: caps are synced in vault.toml, and the rest stay in this machine's config.toml."""

from dataclasses import replace

import tomlkit
from tomlkit.exceptions import TOMLKitError

from vault_memory.base import records
from vault_memory.base.errors import VaultError
from vault_memory.base.text import decode
from vault_memory.config import edit
from vault_memory.config.settings import setting_named
from vault_memory.importers.items import SettingItem
from vault_memory.importers.report import AlreadyPresentError, Imported, ImportReport, Skipped
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.write.transaction import Transaction


def write_cap(transaction: Transaction, cap: SettingItem) -> Imported:
    table = _parse_without(cap.key, transaction.read(layout.SETTINGS) or b"", layout.SETTINGS)
    table[cap.key] = cap.value
    transaction.write(layout.SETTINGS, table.as_string().encode())
    return Imported("setting", cap.source, layout.SETTINGS)


def apply_local(store: Store, items: list[SettingItem], report: ImportReport) -> ImportReport:
    """Write settings to config.toml, and return `report` with them added.

    Each key is imported once on a machine, so that a setting which the owner unsets stays unset.
    """
    home, imported, skipped = store.home, [*report.imported], [*report.skipped]
    done = records.read_set(home.imported_settings)
    new = [item for item in items if item.key not in done]
    for item in new:
        try:
            _check(store, item)
            if not report.dry_run:
                edit.write_value(home.config, setting_named(item.key), item.value)
                records.add_to_set(home.imported_settings, [item.key])
            imported.append(Imported("setting", item.source, home.config.name))
        except VaultError as error:
            skipped.append(Skipped(item.source, str(error)))
    return replace(
        report, imported=imported, skipped=skipped, unchanged=report.unchanged + len(items) - len(new)
    )


def _check(store: Store, item: SettingItem) -> None:
    path = store.home.config
    _parse_without(item.key, path.read_bytes() if path.exists() else b"", path.name)
    text = "\n".join(item.value) if isinstance(item.value, tuple) else str(item.value)
    for finding in store.guard.findings(text):
        raise VaultError(f"it matches the rule {finding.rule}")
    if text != text.encode(errors="replace").decode():
        raise VaultError("it is not valid Unicode")


def _parse_without(key: str, data: bytes, name: str) -> tomlkit.TOMLDocument:
    """Parse a file of settings, refusing one in which the owner has set `key`, in any spelling."""
    try:
        table = tomlkit.parse(decode(data, name))
    except TOMLKitError:
        raise VaultError(f"{name} is not valid TOML") from None
    if edit.find(table, key):
        raise AlreadyPresentError(name)
    return table
