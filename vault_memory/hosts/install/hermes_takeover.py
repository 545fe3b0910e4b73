"""Taking over from pi-hermes-memory: quieting it, and offering to import what it holds."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.base.text import decode, legible, plural
from vault_memory.hosts.install.edits import Change, Draft, File, Setting
from vault_memory.hosts.install.plan import Host, Offer, receipt
from vault_memory.importers.hermes.layout import CONFIG, Layout, holds_data
from vault_memory.importers.items import ImportBatch
from vault_memory.importers.source_folder import Source
from vault_memory.store import Store
from vault_memory.store.caller import Caller

# It has no off switch, but with these it adds nothing to a prompt and calls no model.
_QUIET = {
    "memoryMode": "policy-only",
    "memoryPolicyStyle": "none",
    "standingInstructionsEnabled": False,
    "reviewEnabled": False,
    "correctionDetection": False,
    "flushOnCompact": False,
    "flushOnShutdown": False,
}
# It goes on giving the host its skills, and those would win over the vault's of the same name.
_HIDING = "# Hidden in favour of the vault's skills, until `vault-memory uninstall`.\n*\n"


def is_used(host: Host, home: Home) -> bool:
    if (host.directory / CONFIG).exists() or holds_data(host.directory, home):
        return True
    with suppress(OSError):
        return b"pi-hermes-memory" in (host.directory / "settings.json").read_bytes()
    return False


def quieting(host: Host, home: Home) -> list[Change]:
    """First a copy of the user's own settings, which a later import reads in place of the quiet ones."""
    stem, draft = home.data / Path(CONFIG).stem, Draft()
    if _origin(stem, draft) not in ("", str(host.directory)) or _origin(Path(f"{stem}.{host.name}"), draft):
        stem = Path(f"{stem}.{host.name}")  # the other host was installed first
    copy = Path(f"{stem}.original.json")
    original = (_origin(stem, draft) and draft.read(copy)) or _unquieted(host)
    return [
        File(copy, decode(original), "a copy of your pi-hermes-memory settings"),
        File(Path(f"{stem}.origin"), f"{host.directory}\n", "a note of where that copy came from"),
        *(Setting(host.directory / CONFIG, (key,), value) for key, value in _QUIET.items()),
        *(
            File(folder / ".ignore", _HIDING, "a file that hides these skills in favour of the vault's")
            for folder in _skill_folders(host, home)
        ),
    ]


def offers(host: Host, store: Store) -> list[Offer]:
    if not holds_data(host.directory, store.home):
        return []
    question = f"Import what pi-hermes-memory holds in {host.directory}? Its files are only read."
    return [Offer(question, lambda: _imported(host, store))]


def _skill_folders(host: Host, home: Home) -> list[Path]:
    layout, source = Layout.of(host.directory, home), Source(host.directory, ImportBatch(""))
    roots = (*layout.global_roots, *(folder for folder, _ in layout.project_folders(source)))
    return [root / "skills" for root in roots if root != host.directory and source.children(root / "skills")]


def _origin(stem: Path, draft: Draft) -> str:
    return legible(draft.read(Path(f"{stem}.origin")) or b"").strip()


def _unquieted(host: Host) -> bytes:
    """The settings as `uninstall` would leave them. Having none is copied too, as an empty object."""
    path, draft = host.directory / CONFIG, Draft()
    for change, memo in reversed(receipt(host)):
        if change.path == path:
            change.take_back(draft, memo)
    return draft.read(path) or b"{}\n"


def _imported(host: Host, store: Store) -> str:
    from vault_memory.importers.run import from_hermes

    again = f"`vault-memory import hermes {host.directory}`"
    try:
        report = from_hermes(store, Caller(actor="cli", cwd=host.directory), host.directory, dry_run=False)
    except VaultError as error:
        return f"Nothing was imported. {error} Then run {again}."
    kinds = Counter(item.kind for item in report.imported)
    summary = (
        f"Imported {plural(kinds['entry'], 'entry', 'entries')}, {plural(kinds['skill'], 'skill')}, "
        f"{plural(kinds['standing'], 'standing instruction')}, {plural(kinds['setting'], 'setting')} "
        f"and {plural(report.conversations, 'conversation')}."
    )
    skipped = [f"{len(report.skipped):,} skipped; {again} says why."] if report.skipped else []
    return " ".join(
        [summary if kinds or report.conversations else "Nothing new to import.", *skipped, *report.warnings]
    )
