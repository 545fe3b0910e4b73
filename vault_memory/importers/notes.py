"""Writing notes and attachments, and updating those that an earlier import wrote."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from vault_memory.base.dates import find_day, now, timestamp
from vault_memory.base.errors import VaultError
from vault_memory.base.files import replace_file
from vault_memory.base.text import canonical, decode, trimmed
from vault_memory.importers import source_folder
from vault_memory.importers.already_imported import ImportedFile
from vault_memory.importers.destinations import Destinations
from vault_memory.importers.items import FileItem
from vault_memory.importers.matching import FileMatcher, content_key, key
from vault_memory.importers.report import AlreadyPresentError, ImportChange, Imported, ImportKind
from vault_memory.importers.writer import validated
from vault_memory.memory.entries.files import id_from
from vault_memory.store.format import document, fields, layout
from vault_memory.store.format.document import Document
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.layout import Folder
from vault_memory.store.format.metadata import PLACEHOLDER
from vault_memory.store.write.transaction import Transaction


@dataclass(frozen=True)
class _Placement:
    change: ImportChange
    path: str
    earlier_path: str = ""  # of the file that an earlier import made, if any
    remark: str | None = None


class NoteWriter:
    def __init__(
        self, transaction: Transaction, destinations: Destinations, matcher: FileMatcher, tool: str
    ) -> None:
        self._transaction, self._destinations = transaction, destinations
        self._matcher, self._tool = matcher, tool
        self._entries = matcher.history.entries
        self._ids = {entry.id for entry in self._entries.values()}
        self._by_text: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries.values():
            self._by_text[canonical(entry.text)].append(entry)
        self._moved: set[str] = set()
        self._outside_commit: dict[str, tuple[bytes | None, bytes]] = {}  # old and new bytes
        self.committed: list[ImportedFile] = []
        self.uncommitted: list[ImportedFile] = []

    def write(self, file: FileItem, folder: Folder) -> Imported:
        """Write one file, or raise a `VaultError` that says why not."""
        previous = self._matcher.previous(file)
        plan = self._plan_update(file, previous) if previous else self._plan_new(file, folder)
        self._destinations.check(plan.path)
        data, remark = self._content(file, plan)
        if plan.change == "conflict" and self._has_content(plan.earlier_path, content_key(plan.path, data)):
            raise AlreadyPresentError(plan.earlier_path)
        loaded = validated(self._transaction, plan.path, data, allow_masked=True)
        if loaded.entry and loaded.entry.masked:
            # An id that is a hash of the text would let a weak password be guessed once it is committed.
            data, remark = self._content(file, plan, masked=True)
            loaded = validated(self._transaction, plan.path, data, allow_masked=True)
        entry, masking = loaded.entry, loaded.withheld
        if masking:
            remark = f"line {masking.line} matches the rule {masking.rule}, so it is masked and not committed"

        written = self._store(plan, data, masked=bool(masking))
        found_by = (entry.conflict_of or entry.id) if entry else plan.path
        self._ids.update([entry.id] if entry else [])
        source_key, content = self._matcher.source_keys[file], content_key(plan.path, data)
        written.append(ImportedFile(source_key, key(file.id), key(plan.path), content, key(found_by)))
        remarks = "; ".join(filter(None, (plan.remark, remark))) or None
        kind: ImportKind = "attachment" if file.attachment else "entry"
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

    def _plan_update(self, file: FileItem, previous: ImportedFile) -> _Placement:
        path = self._matcher.current_path(previous)
        if path is None:
            raise VaultError("it has changed, but you removed it here, so it stays removed")
        if self._has_content(path, previous.content):
            return _Placement("updated", path, path)
        remark = f"it was edited here too, so both are kept: yours is {path}"
        return _Placement("conflict", self._destinations.free_path(path, "imported"), path, remark)

    def _plan_new(self, file: FileItem, folder: Folder) -> _Placement:
        wanted = self._destinations.choose(file, folder)
        path = self._destinations.free_path(wanted, self._matcher.source_keys[file])
        if not file.attachment:
            for duplicate in self._duplicates(file, folder):
                orphan = self._matcher.orphans.get(duplicate.path)
                if orphan and not duplicate.masked and self._has_content(duplicate.path, orphan.content):
                    return _Placement("updated", path, duplicate.path, f"it was {duplicate.path}")
                if orphan or _is_same_note(file, duplicate, folder):
                    raise AlreadyPresentError(duplicate.path)
        elif path != wanted and self._has_content(wanted, key(file.digest)):
            raise AlreadyPresentError(wanted)
        is_renamed = key(PurePosixPath(path).stem) != key(PurePosixPath(file.place[-1]).stem)
        reason = "its name was taken" if path != wanted else "its name could not be kept"
        remark = f"{reason}, so links to it need changing" if is_renamed else None
        return _Placement("added", path, remark=remark)

    def _duplicates(self, note: FileItem, folder: Folder) -> list[Entry]:
        """Return the entries of a folder that had a note's text before this import."""
        alike = self._by_text.get(canonical(_parse(note)[0].body), []) if self._by_text else []
        return [e for e in alike if Folder(e.target, e.project) == folder and e.path not in self._moved]

    def _content(self, file: FileItem, plan: _Placement, *, masked: bool = False) -> tuple[bytes, str | None]:
        if file.attachment:
            return source_folder.contents(file.attachment, layout.size_limit(plan.path)), None
        parsed, remark = _parse(file)
        if not (parsed.body or parsed.fields):
            raise VaultError("it is empty")
        earlier = self._entries.get(plan.earlier_path)
        entry_id, conflict_of = file.id, None
        if masked or entry_id in self._ids:
            entry_id = id_from(plan.path)
        if earlier and plan.change == "conflict":
            conflict_of = earlier.id
        elif earlier:
            entry_id, conflict_of = earlier.id, earlier.conflict_of
        return _render(file, parsed, self._tool, entry_id, earlier, conflict_of), remark

    def _store(self, plan: _Placement, data: bytes, *, masked: bool) -> list[ImportedFile]:
        """Write the file, in the commit or after it. Return the list in which to record it."""
        transaction, replaced = self._transaction, self._entries.get(plan.path)
        self._destinations.take(plan.path)
        if masked or (replaced and replaced.masked):
            self._outside_commit[plan.path] = transaction.read(plan.path), data
            return self.uncommitted
        transaction.write(plan.path, data)
        if plan.change == "updated" and plan.earlier_path != plan.path:
            transaction.write(plan.earlier_path, None)
            self._moved.add(plan.earlier_path)
        return self.committed

    def _has_content(self, path: str, content: str) -> bool:
        with suppress(VaultError):  # a link, or a file that has outgrown its limit
            data = self._transaction.read(path)
            return data is not None and content_key(path, data) == content
        return False


def _is_same_note(note: FileItem, duplicate: Entry, folder: Folder) -> bool:
    """Tell whether an entry with the same text is this very note. Otherwise both are kept, for links to them.

    It is the same if it was imported with a parent or a child of this folder, or if we generated its name.
    """
    ours = PurePosixPath(*note.place).with_suffix("").parts
    theirs = PurePosixPath(duplicate.path.removeprefix(f"{folder.path}/")).with_suffix("").parts
    shared = min(len(ours), len(theirs))
    return ours[-shared:] == theirs[-shared:] or duplicate.id in theirs[-1]


def _parse(note: FileItem) -> tuple[Document, str | None]:
    """Read a note, with a remark if its front matter had to be taken as text."""
    text = decode(note.data)
    try:
        return Document.parse(text.encode()), None
    except VaultError:
        remark = "its front matter could not be read, and is now part of its text"
        return Document.parse(document.render({}, trimmed(text))), remark


def _render(
    note: FileItem, source: Document, tool: str, entry_id: str, earlier: Entry | None, conflict_of: str | None
) -> bytes:
    """Return the note with its missing keys added. `earlier` is the entry that an earlier import made of it.

    A conflict copy gets `entry_id` even if the note states an id.
    """
    missing: dict[str, str] = {}
    # Every note that is made from a template would inherit its id and date.
    if not _is_template(note, source):
        if not fields.ID.is_in(source):
            missing["id"] = entry_id
        if not (fields.CREATED.is_in(source) or fields.UPDATED.is_in(source)):
            missing["created"] = timestamp(earlier.created if earlier else _created(note))
        if not fields.SOURCE.is_in(source):
            missing["source"] = tool
        if earlier and not fields.UPDATED.is_in(source):
            missing["updated"] = timestamp(max(note.saved, earlier.created))
    with suppress(VaultError):  # front matter that is one {...} value takes no more keys
        if conflict_of:
            return source.edited(missing | {"id": entry_id, "conflict_of": conflict_of})
        return _with_keys(source, missing)
    return source.edited({})


def _with_keys(source: Document, values: Mapping[str, str]) -> bytes:
    """Add keys. For plain front matter, skip the YAML round trips of `Document.edited`: 0.6 ms a note."""
    is_plain = not source.yaml_fault and not source.front.lstrip("\n").startswith((" ", "{"))
    if not (values and is_plain and all(re.fullmatch(r"\w[\w:.-]*\w", value) for value in values.values())):
        return source.edited(values)
    lines = "".join(f"{key}: {value}\n" for key, value in values.items())
    return f"---\n{source.front}{lines}---\n{source.rest}".encode()


def _is_template(note: FileItem, source: Document) -> bool:
    folders = (name.casefold().strip("0123456789 ._-") for name in note.place[1:-1])
    return "templates" in folders or bool(PLACEHOLDER.search(source.front))


def _created(note: FileItem) -> datetime:
    """Prefer the date in a daily note's name, which unlike a file's time survives copying."""
    day = find_day(note.place[-1])
    return day if day and day <= now() else note.saved
