"""What a purge would do, in words that are safe to show."""

from dataclasses import dataclass

from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.git import remote
from vault_memory.maintenance.purge import outside_git
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.maintenance.purge.plan import survey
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
    binary: list[str]  # files in which a secret was sought, though it may be compressed there
    warnings: list[str]


def preview(store: Store, holdings: Inventory, tombstone: Tombstone, quoting: list[str]) -> Preview:
    found, guard = survey(holdings, [tombstone]), store.guard
    if found.sieve.seeks_secrets:
        outside_git.catch_up(store)
    conversations = outside_git.count(store, found)
    binary = {v.path for v in holdings.everything if v.blob in found.sieve.redactor.binary}
    warnings = [
        f"{guard.safe_name(folder)} is a git repository of its own, and was not searched."
        for folder in holdings.nested_repositories
    ]
    if not (found.files or found.refs or conversations):
        if binary:
            warnings.append(f"Compressed text in {plural(len(binary), 'binary file')} cannot be seen.")
        nothing = "No file, commit or stored conversation holds that, so there is nothing to erase."
        raise VaultError(" ".join([nothing, *warnings]))
    if damaged := {v.path for v in found.files if v.blob in found.sieve.redactor.binary and found.files[v]}:
        warnings.append(f"{plural(len(damaged), 'binary file')} may no longer open once redacted.")
    erased = {guard.safe_name(version.path) for version in found.erased}
    sessions = () if found.projects else {version.facts.session for version in found.erased}
    redacted = {guard.safe_name(path) for path in found.files.values() if path}
    where = remote.configured(store.vault.root) if found.is_published else None
    return Preview(
        erased=sorted(erased),
        redacted=sorted(redacted),
        commits=len(found.rewritten),
        proposals=[guard.safe_name(ref.rpartition("/")[2]) for ref in found.proposals],
        conversations=conversations,
        remote=where.shown if where else None,
        quoting=quoting,
        sessions=sorted(map(guard.safe_name, filter(None, sessions))),
        binary=sorted({guard.safe_name(found.sieve.path(path)) for path in binary}),
        warnings=warnings,
    )
