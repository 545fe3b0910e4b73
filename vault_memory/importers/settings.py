"""Imported settings: caps are synced in vault.toml, and the rest stay in this machine's config.toml."""

from contextlib import suppress

import tomlkit
from tomlkit.exceptions import TOMLKitError

from vault_memory import config
from vault_memory.base.errors import VaultError
from vault_memory.base.files import replace_file
from vault_memory.base.text import decode, legible
from vault_memory.config import edit
from vault_memory.importers.items import SettingItem, Skipped
from vault_memory.importers.report import Imported, ImportReport
from vault_memory.importers.writer import HereAlreadyError
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.write.transaction import Transaction


def place_cap(transaction: Transaction, cap: SettingItem) -> Imported:
    table = _without(cap.key, transaction.read(layout.SETTINGS) or b"", layout.SETTINGS)
    table[cap.key] = cap.value
    transaction.write(layout.SETTINGS, table.as_string().encode())
    return Imported("setting", cap.source, layout.SETTINGS)


def apply_local(store: Store, values: list[SettingItem], report: ImportReport, *, dry_run: bool) -> None:
    """Each key is imported once on a machine, so that a setting which was unset since stays unset."""
    record = store.home.imported_settings
    done = legible(record.read_bytes()).split() if record.exists() else []
    new = [value for value in values if value.key not in done]
    report.unchanged += len(values) - len(new)
    for value in new:
        try:
            _set(store, value, dry_run=dry_run)
        except VaultError as error:
            report.skipped.append(Skipped(value.source, str(error)))
            continue
        report.imported.append(Imported("setting", value.source, store.home.config.name))
        done.append(value.key)
        if not dry_run:
            replace_file(record, "".join(f"{key}\n" for key in done).encode())


def _set(store: Store, value: SettingItem, *, dry_run: bool) -> None:
    path = store.home.config
    _without(value.key, path.read_bytes() if path.exists() else b"", path.name)
    texts = value.value if isinstance(value.value, tuple) else (str(value.value),)
    for finding in store.guard.findings("\n".join(texts)):
        raise VaultError(f"it matches the rule {finding.rule}")
    if any(text != text.encode(errors="replace").decode() for text in texts):
        raise VaultError("it is not valid Unicode")
    if not dry_run:
        typed = tomlkit.item(list(texts)).as_string() if isinstance(value.value, tuple) else texts[0]
        edit.set_value(path, config.setting_named(value.key), typed)


def _without(key: str, data: bytes, name: str) -> tomlkit.TOMLDocument:
    """Parse a file of settings, refusing one in which the owner has set `key`, in whatever spelling."""
    try:
        table = tomlkit.parse(decode(data, name))
    except TOMLKitError:
        raise VaultError(f"{name} is not valid TOML") from None
    for outer, value in table.items():
        for spelt in [f"{outer}.{inner}" for inner in value] if isinstance(value, dict) else [outer]:
            with suppress(VaultError):
                spelt = config.setting_named(spelt).key
            if spelt == key:
                raise HereAlreadyError(name)
    return table
