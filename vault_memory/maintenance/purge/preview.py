"""The preview of a purge. It is safe to show, since no secret appears in it."""

from dataclasses import dataclass

from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.git import remote
from vault_memory.maintenance.purge import outside_git
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.maintenance.purge.plan import plan_purge
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store import Store


@dataclass(frozen=True)
class Preview:
    erased: list[str]
    redacted: list[str]
    commits: int
    proposals: list[str]
    conversations: int
    remote: str | None  # set when its history is to be replaced
    quoting: list[str]  # files that stay, though they hold an erased entry's text
    sessions: list[str]  # conversations that stay, though an erased entry came from them
    binary: list[str]  # binary files, in which a compressed secret cannot be found
    warnings: list[str]


def preview_purge(store: Store, inventory: Inventory, tombstone: Tombstone, quoting: list[str]) -> Preview:
    plan, guard = plan_purge(inventory, [tombstone]), store.guard
    conversations = outside_git.count_conversations(store, plan)
    binary = {v.path for v in inventory.everything if v.blob in plan.rules.redactor.binary}
    warnings = [
        f"{guard.safe_name(folder)} is a git repository of its own, and was not searched."
        for folder in inventory.nested_repositories
    ]
    if not (plan.files or plan.refs or conversations):
        if binary:
            warnings.append(f"Compressed text in {plural(len(binary), 'binary file')} cannot be seen.")
        nothing = "No file, commit or stored conversation holds that, so there is nothing to erase."
        raise VaultError(" ".join([nothing, *warnings]))
    if damaged := {v.path for v in plan.files if v.blob in plan.rules.redactor.binary and plan.files[v]}:
        warnings.append(f"{plural(len(damaged), 'binary file')} may no longer open once redacted.")
    erased = {guard.safe_name(version.path) for version in plan.erased}
    sessions = () if plan.projects else {version.keys.session for version in plan.erased}
    redacted = {guard.safe_name(path) for path in plan.files.values() if path}
    where = remote.configured(store.vault.root) if plan.is_published else None
    return Preview(
        erased=sorted(erased),
        redacted=sorted(redacted),
        commits=len(plan.rewritten),
        proposals=[guard.safe_name(ref.rpartition("/")[2]) for ref in plan.proposals],
        conversations=conversations,
        remote=where.shown if where else None,
        quoting=quoting,
        sessions=sorted(map(guard.safe_name, filter(None, sessions))),
        binary=sorted({guard.safe_name(plan.rules.path(path)) for path in binary}),
        warnings=warnings,
    )
