"""Listing the conflicts that a merge left, and applying a person's choice."""

from dataclasses import dataclass, field, replace

from vault_memory.base.dates import now, timestamp
from vault_memory.base.errors import ListingError, VaultError
from vault_memory.base.text import legible, one_line
from vault_memory.git import log, remote
from vault_memory.git.objects import Objects
from vault_memory.git.remote import MERGED
from vault_memory.git.repository import Repository
from vault_memory.history import authorship
from vault_memory.history.authorship import Authorship
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.fields import DELETED
from vault_memory.store.format.identity import Version
from vault_memory.store.read.reader import View
from vault_memory.store.write.transaction import Transaction
from vault_memory.sync.deletions import Hold
from vault_memory.sync.integrate import base_of
from vault_memory.sync.merge.lines import Keep
from vault_memory.sync.merge.trees import FileConflict, merge
from vault_memory.sync.status import flagged, read_record, updating_record


@dataclass(frozen=True)
class Conflict:
    """Either a file that blocks the sync, or an entry that a merge flagged with `conflict_of`."""

    path: str
    names: tuple[str, ...]  # the ids and paths that select it, its own first
    versions: dict[str, str | None]  # the text of each version, or None for a deletion
    subject: FileConflict | tuple[Entry, Entry | None]  # the file, or the flagged entry and its original
    written: dict[str, Authorship | None] = field(default_factory=dict)  # see `with_authors`

    @property
    def blocks_sync(self) -> bool:
        return isinstance(self.subject, FileConflict)

    @property
    def choices(self) -> list[str]:
        return [*self.versions] if None in self.versions.values() else [*self.versions, "both"]


def pending(store: Store) -> list[Conflict]:
    of_entries = store.read(lambda view: [_entry_conflict(view, entry) for entry in flagged(view)])
    return [*_file_conflicts(store), *of_entries]


def named(store: Store, name: str) -> Conflict:
    conflicts = pending(store)
    found = [c for c in conflicts if name in c.names[:2]] or [c for c in conflicts if name in c.names]
    if len(found) == 1:
        return found[0]
    which = "Several conflicts match" if found else "No conflict matches"
    paths = [conflict.path for conflict in found or conflicts]
    raise ListingError(f"{which} that name. `vault-memory resolve --list` shows them.", matches=paths)


def with_authors(store: Store, conflicts: list[Conflict]) -> list[Conflict]:
    """Add who wrote each version, and when. That reads history, so it is done only for what is shown."""
    if not conflicts:
        return []
    vault = store.vault.root
    where, objects = remote.configured(vault), Objects(Repository(vault))
    history = log.commits(vault, "HEAD", *([where.tracking] if where else []))

    def versions(conflict: Conflict) -> dict[str, Version | None]:
        found: list[Version | None]
        if isinstance(file := conflict.subject, FileConflict):
            found = [Version(file.path, objects.read(blob)) for blob in (file.local, file.remote)]
        else:
            entry, original = file
            sides = (original, entry) if original else (entry, None)
            found = [Version(side.path, store.tree.read(side.path)) if side else None for side in sides]
        return dict(zip(conflict.versions, found, strict=True))

    return [replace(one, written=authorship.of_versions(store, history, versions(one))) for one in conflicts]


def resolve(store: Store, caller: Caller, conflict: Conflict, choice: str) -> None:
    """Resolve an entry's conflict in a commit. For a file, record the choice for the next sync."""
    if choice not in conflict.choices:
        raise VaultError(f"For {conflict.path}, keep one of: {', '.join(conflict.choices)}.")
    subject = conflict.subject
    if isinstance(subject, FileConflict):
        keep: Keep = "local" if choice == "local" else "remote" if choice == "remote" else "both"
        with updating_record(store.vault) as record:
            record.choices[subject.key] = keep
        if any(other.subject == subject for other in _file_conflicts(store)):
            raise VaultError(f"The two versions of {conflict.path} cannot be combined. Keep local or remote.")
        return

    def plan(transaction: Transaction) -> None:
        entry, original = subject
        document = transaction.document(entry)
        if original and choice == "copy":
            # The original's id is kept, since history and other machines know the entry by it.
            own = {"id": original.id, "conflict_of": original.conflict_of, "updated": timestamp(now())}
            transaction.document(original)  # fails if the original has changed
            transaction.write(original.path, document.edited(own))
        stays = choice in ("both", "edit")
        transaction.write(entry.path, document.edited({"conflict_of": None}) if stays else None)
        ids = (original.id, entry.id) if original else (entry.id,)
        kept = original if original and choice != "copy" else entry
        summary = f"Resolve a conflict, keeping {choice}: {one_line(kept.text, 72)}"
        transaction.commit(caller.message("resolve", summary, ids))

    store.write(plan)


def _entry_conflict(view: View, entry: Entry) -> Conflict:
    originals = [] if entry.conflict_of == DELETED else view.catalog.named(entry.conflict_of or "")
    original = next((other for other in originals if other.path != entry.path), None)
    names = (entry.id, entry.path)
    if original is None:
        return Conflict(entry.path, names, {"edit": entry.text, "deletion": None}, (entry, None))
    versions: dict[str, str | None] = {"original": original.text, "copy": entry.text}
    if original.text == entry.text:
        versions = {"original": _text_with_fields(original), "copy": _text_with_fields(entry)}
    return Conflict(entry.path, (*names, original.id, original.path), versions, (entry, original))


def _text_with_fields(entry: Entry) -> str:
    """Return the text under its fields, for versions that differ only in their front matter."""
    keys = ("category", "title", "pinned", "source", "failure_reason")
    return "\n".join([*(f"{key}: {value}" for key in keys if (value := getattr(entry, key))), entry.text])


def _file_conflicts(store: Store) -> list[Conflict]:
    """Repeat the blocked merge in memory, with the choices that have been made so far."""
    record, where = read_record(store.vault), remote.configured(store.vault.root)
    objects, guard = Objects(Repository(store.vault.root)), store.guard
    theirs = objects.resolve(where.tracking) if where and record.held else None
    if theirs is None:
        return []
    merged = objects.resolve(MERGED)
    # If the remote was rewritten, the sync replays our changes since the last merge.
    bases = (
        [merged] if merged and not objects.descends(theirs, merged) else objects.merge_bases("HEAD", theirs)
    )
    conflicts = []
    trees = objects.tree("HEAD"), objects.tree(theirs)
    base = base_of(objects, bases, *trees, Hold.find(objects))
    for file in merge(base, *trees, objects, record.choices).conflicts:
        path = guard.safe_name(file.path)
        local, other = (guard.redact(legible(objects.read(blob))) for blob in (file.local, file.remote))
        conflicts.append(Conflict(path, (path, file.path), {"local": local, "remote": other}, file))
    return conflicts
