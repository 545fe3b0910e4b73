"""Placing notes and attachments, and updating those that an earlier import placed."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from vault_memory.base.errors import VaultError
from vault_memory.base.files import replace_file
from vault_memory.base.text import canonical
from vault_memory.importers import note_file, source_folder
from vault_memory.importers.already_imported import ImportHistory, Receipt
from vault_memory.importers.destinations import Destinations
from vault_memory.importers.earlier_notes import Earlier, content_key, key
from vault_memory.importers.items import File, NoteItem
from vault_memory.importers.report import Change, Imported, Kind
from vault_memory.importers.writer import HereAlreadyError, vetted
from vault_memory.memory.entries.files import id_from
from vault_memory.store.format import layout
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.layout import Folder
from vault_memory.store.write.transaction import Transaction


@dataclass(frozen=True)
class _Plan:
    change: Change
    path: str
    follows: str | None = None  # the path of the file that an earlier import made
    remark: str | None = None


class NoteWriter:
    def __init__(
        self,
        transaction: Transaction,
        destinations: Destinations,
        record: ImportHistory,
        earlier: Earlier,
        tool: str,
    ) -> None:
        self._transaction, self._destinations = transaction, destinations
        self._earlier, self._tool = earlier, tool
        self._entries = {entry.path: entry for entry in record.entries}
        self._ids = {entry.id for entry in record.entries}
        self._wordings: dict[str, list[Entry]] = defaultdict(list)
        for entry in record.entries:
            self._wordings[canonical(entry.text)].append(entry)
        self._moved: set[str] = set()
        self._outside_commit: dict[str, tuple[bytes | None, bytes]] = {}  # old and new bytes
        self.receipts: list[Receipt] = []
        self.local_receipts: list[Receipt] = []  # of the notes that are written outside the commit

    def place(self, file: File, folder: Folder) -> Imported:
        """Place one file, or raise a `VaultError` that says why not."""
        receipt = self._earlier.receipt(file)
        plan = self._plan_update(file, receipt) if receipt else self._plan_new(file, folder)
        self._destinations.check(plan.path)
        data, remark = self._content(file, plan)
        if (
            plan.change == "conflict"
            and plan.follows
            and self._holds(plan.follows, content_key(plan.path, data))
        ):
            raise HereAlreadyError(plan.follows)
        loaded = vetted(self._transaction, plan.path, data, allow_masked=True)
        if loaded.entry and loaded.entry.masked:
            # An id that is a hash of the text would let a weak password be guessed once it is committed.
            data, remark = self._content(file, plan, masked=True)
            loaded = vetted(self._transaction, plan.path, data, allow_masked=True)
        entry, masking = loaded.entry, loaded.withheld
        if masking:
            remark = f"line {masking.line} matches the rule {masking.rule}, so it is masked and not committed"

        receipts = self._write(plan, data, masked=bool(masking))
        found_by = (entry.conflict_of or entry.id) if entry else plan.path
        self._ids.update([entry.id] if entry else [])
        source_key, content = self._earlier.sources[file], content_key(plan.path, data)
        receipts.append(Receipt(source_key, key(file.id), key(plan.path), content, key(found_by)))
        remarks = "; ".join(filter(None, (plan.remark, remark))) or None
        kind: Kind = "entry" if isinstance(file, NoteItem) else "attachment"
        return Imported(kind, file.source, plan.path, remarks, plan.change, bool(masking))

    def write_outside_commit(self) -> None:
        """Write the masked notes, and those that replace one. The next write commits any that is clean."""
        tree = self._transaction.tree
        for path, (old, new) in self._outside_commit.items():
            if tree.read(path) == old:
                replace_file(tree.locate(path), new)
            else:
                self._transaction.warnings.append(
                    f"{path} was saved during the import, and is left as it is."
                )

    def _plan_update(self, file: File, receipt: Receipt) -> _Plan:
        path = self._earlier.place_of(receipt)
        if path is None:
            raise VaultError("it has changed, but you removed it here, so it stays removed")
        if self._holds(path, receipt.content):
            return _Plan("updated", path, path)
        remark = f"it was edited here too, so both are kept: yours is {path}"
        return _Plan("conflict", self._destinations.beside(path, "imported"), path, remark)

    def _plan_new(self, file: File, folder: Folder) -> _Plan:
        wanted = self._destinations.choose(file, folder)
        path = self._destinations.beside(wanted, self._earlier.sources[file])
        if isinstance(file, NoteItem):
            for twin in self._twins(file, folder):
                orphan = self._earlier.orphans.get(twin.path)
                if orphan and not twin.masked and self._holds(twin.path, orphan.content):
                    return _Plan("updated", path, twin.path, f"it was {twin.path}")
                if orphan or _is_same_note(file, twin, folder):
                    raise HereAlreadyError(twin.path)
        elif path != wanted and self._holds(wanted, key(file.digest)):
            raise HereAlreadyError(wanted)
        is_renamed = key(PurePosixPath(path).stem) != key(PurePosixPath(file.place[-1]).stem)
        reason = "its name was taken" if path != wanted else "its name could not be kept"
        return _Plan("added", path, remark=f"{reason}, so links to it need changing" if is_renamed else None)

    def _twins(self, note: NoteItem, folder: Folder) -> list[Entry]:
        """Give the entries of a folder that had a note's text before this import."""
        alike = self._wordings.get(canonical(note_file.parsed(note)[0].body), []) if self._wordings else []
        return [e for e in alike if Folder(e.target, e.project) == folder and e.path not in self._moved]

    def _content(self, file: File, plan: _Plan, *, masked: bool = False) -> tuple[bytes, str | None]:
        if not isinstance(file, NoteItem):
            return source_folder.contents(file.path, layout.size_limit(plan.path)), None
        parsed, remark = note_file.parsed(file)
        if not (parsed.body or parsed.fields):
            raise VaultError("it is empty")
        earlier = self._entries.get(plan.follows or "")
        entry_id, conflict_of = file.id, None
        if masked or entry_id in self._ids:
            entry_id = id_from(plan.path)
        if earlier and plan.change == "conflict":
            conflict_of = earlier.id
        elif earlier:
            entry_id, conflict_of = earlier.id, earlier.conflict_of
        return note_file.composed(file, parsed, self._tool, entry_id, earlier, conflict_of), remark

    def _write(self, plan: _Plan, data: bytes, *, masked: bool) -> list[Receipt]:
        """Give the list to which the file's receipt belongs."""
        transaction, replaced = self._transaction, self._entries.get(plan.path)
        self._destinations.take(plan.path)
        if masked or (replaced and replaced.masked):
            self._outside_commit[plan.path] = transaction.read(plan.path), data
            return self.local_receipts
        transaction.write(plan.path, data)
        if plan.change == "updated" and plan.follows and plan.follows != plan.path:
            transaction.write(plan.follows, None)
            self._moved.add(plan.follows)
        return self.receipts

    def _holds(self, path: str, content: str) -> bool:
        with suppress(VaultError):  # a link, or a file that has outgrown its limit
            data = self._transaction.read(path)
            return data is not None and content_key(path, data) == content
        return False


def _is_same_note(note: NoteItem, twin: Entry, folder: Folder) -> bool:
    """Notes with one text are all kept, since links name them, unless the twin is plainly this note.

    It is if it came with a folder above or below this one, or if it has a name that we made.
    """
    ours = PurePosixPath(*note.place).with_suffix("").parts
    theirs = PurePosixPath(twin.path.removeprefix(f"{folder.path}/")).with_suffix("").parts
    shared = min(len(ours), len(theirs))
    return ours[-shared:] == theirs[-shared:] or twin.id in theirs[-1]
