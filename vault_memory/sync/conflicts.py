"""Listing what a merge left for a person, and carrying out the person's choice."""

from dataclasses import dataclass

from vault_memory.base.dates import now, timestamp
from vault_memory.base.errors import VaultError
from vault_memory.base.text import legible, one_line
from vault_memory.git import remote
from vault_memory.git.objects import Objects
from vault_memory.git.remote import MERGED
from vault_memory.git.repository import Repository
from vault_memory.history.versions import DELETED
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Entry
from vault_memory.store.read.reader import View
from vault_memory.store.write.transaction import Transaction
from vault_memory.sync.deletions import Hold
from vault_memory.sync.integrate import base_of
from vault_memory.sync.merge.lines import Keep
from vault_memory.sync.merge.trees import FileConflict, merge
from vault_memory.sync.state import SyncRecord, flagged, noting


@dataclass(frozen=True)
class Conflict:
    """`versions` maps each thing that can be kept to its text, or to None where that is a deletion."""

    path: str
    names: tuple[str, ...]  # the ids and paths that mean it
    versions: dict[str, str | None]
    subject: (
        FileConflict | tuple[Entry, Entry | None]
    )  # a held file, or the flagged entry and the one that it rivals

    @property
    def blocks_sync(self) -> bool:
        return isinstance(self.subject, FileConflict)

    @property
    def choices(self) -> list[str]:
        return [*self.versions] if None in self.versions.values() else [*self.versions, "both"]


def pending(store: Store) -> list[Conflict]:
    return [*_held(store), *store.read(lambda view: [_of_entry(view, entry) for entry in flagged(view)])]


def named(store: Store, name: str) -> Conflict:
    conflicts = pending(store)
    found = [c for c in conflicts if name in c.names[:2]] or [c for c in conflicts if name in c.names]
    if len(found) == 1:
        return found[0]
    which = "Several conflicts match" if found else "No conflict matches"
    paths = [conflict.path for conflict in found or conflicts]
    raise VaultError(f"{which} that name. `vault-memory resolve --list` shows them.", matches=paths)


def settle(store: Store, caller: Caller, conflict: Conflict, choice: str) -> str | None:
    """Settle an entry in a commit, and give it. The choice for a held file waits for the next sync."""
    if choice not in conflict.choices:
        raise VaultError(f"For {conflict.path}, keep one of: {', '.join(conflict.choices)}.")
    subject = conflict.subject
    if isinstance(subject, FileConflict):
        keep: Keep = "local" if choice == "local" else "remote" if choice == "remote" else "both"
        with noting(store.vault) as notes:
            notes.choices[subject.key] = keep
        if any(other.subject == subject for other in _held(store)):
            raise VaultError(f"The two versions of {conflict.path} cannot be combined. Keep local or remote.")
        return None

    def plan(transaction: Transaction) -> str | None:
        entry, rival = subject
        document = transaction.document(entry)
        if rival and choice == "copy":
            # The original's id lives on, since history and other machines know the entry by it.
            own = {"id": rival.id, "conflict_of": rival.conflict_of, "updated": timestamp(now())}
            transaction.document(rival)
            transaction.write(rival.path, document.edited(own))
        stays = choice in ("both", "edit")
        transaction.write(entry.path, document.edited({"conflict_of": None}) if stays else None)
        ids = (rival.id, entry.id) if rival else (entry.id,)
        kept = rival if rival and choice != "copy" else entry
        summary = f"Resolve a conflict, keeping {choice}: {one_line(kept.text, 72)}"
        return transaction.commit(caller.message("resolve", summary, ids))

    return store.write(plan)


def _of_entry(view: View, entry: Entry) -> Conflict:
    rivals = [] if entry.conflict_of == DELETED else view.catalog.named(entry.conflict_of or "")
    rival = next((other for other in rivals if other.path != entry.path), None)
    names = (entry.id, entry.path)
    if rival is None:
        return Conflict(entry.path, names, {"edit": entry.text, "deletion": None}, (entry, None))
    versions: dict[str, str | None] = {"original": rival.text, "copy": entry.text}
    if rival.text == entry.text:
        versions = {"original": _with_keys(rival), "copy": _with_keys(entry)}
    return Conflict(entry.path, (*names, rival.id, rival.path), versions, (entry, rival))


def _with_keys(entry: Entry) -> str:
    """Show versions that differ only in their front matter."""
    keys = ("category", "title", "pinned", "source", "failure_reason")
    return "\n".join([*(f"{key}: {value}" for key in keys if (value := getattr(entry, key))), entry.text])


def _held(store: Store) -> list[Conflict]:
    notes, where = SyncRecord.load(store.vault), remote.configured(store.vault.root)
    objects, guard = Objects(Repository(store.vault.root)), store.guard
    theirs = objects.resolve(where.tracking) if where and notes.held else None
    if theirs is None:
        return []
    merged = objects.resolve(MERGED)
    bases = (
        [merged] if merged and not objects.descends(theirs, merged) else objects.merge_bases("HEAD", theirs)
    )
    conflicts = []
    trees = objects.tree("HEAD"), objects.tree(theirs)
    for held in merge(
        base_of(objects, bases, *trees, Hold.find(objects)), *trees, objects, notes.choices
    ).held:
        path = guard.safe_name(held.path)
        local, other = (guard.redact(legible(objects.read(blob))) for blob in (held.local, held.remote))
        conflicts.append(Conflict(path, (path, held.path), {"local": local, "remote": other}, held))
    return conflicts
