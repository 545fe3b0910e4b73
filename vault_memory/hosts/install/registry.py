"""The hosts by name, and what `doctor` says about those that are installed."""

from importlib import import_module

from vault_memory.api.doctor import Check, Findings
from vault_memory.base.errors import VaultError, explaining_os_errors
from vault_memory.hosts.install.edits import Draft
from vault_memory.hosts.install.plan import Host, receipt
from vault_memory.store import Store

# Each module has a function `host(name) -> Host`.
_MODULES = {"selesai": "pi", "pi": "pi", "claude-code": "claude_code", "codex": "codex"}


def named(name: str) -> Host:
    host: Host = import_module(f"vault_memory.hosts.install.{_MODULES[name]}").host(name)
    return host


def examine(store: Store) -> list[Check]:
    """Check every installed host, from its settings to an answer out of the vault."""
    checks: list[Check] = []
    for name in _MODULES:
        try:
            with explaining_os_errors():
                checks.extend(Check(name, state, detail) for state, detail in _findings(named(name), store))
        except VaultError as error:
            checks.append(Check(name, "problem", str(error)))
    return checks


def _findings(host: Host, store: Store) -> Findings:
    if not (made := receipt(host)):
        return
    draft = Draft()
    if changed := {str(change.path) for change, _ in made if not change.holds(draft)}:
        remedy = f"`vault-memory install {host.name}` puts it back."
        yield "warning", f"what was installed in {' and '.join(sorted(changed))} has changed. {remedy}"
    yield from host.check(store)
