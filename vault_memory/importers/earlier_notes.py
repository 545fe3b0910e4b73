"""Matching a folder's files with what earlier imports made of them.

A name is not enough to go by, since ~/work/notes and ~/home/notes may both hold a todo.md, and one
must not replace the other. Nor is a path, which differs between machines.
"""

import platform
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import PurePosixPath

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.base.text import legible
from vault_memory.git import log
from vault_memory.importers.already_imported import ImportHistory, ImportOrigin, PastImport, Receipt
from vault_memory.importers.items import File, ImportBatch, NoteItem
from vault_memory.memory.entries.files import id_from
from vault_memory.search.language.analysis import content_words
from vault_memory.store.format import layout
from vault_memory.store.format.document import Document
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.layout import Folder
from vault_memory.store.projects import folder_name
from vault_memory.store.write.transaction import Transaction

_FRONT_MATTER = re.compile(r"\A\s*---.*?\n---", re.DOTALL)
# Tools set these keys without changing what a note says.
_BOOKKEEPING = re.compile(r"^(?:id|updated|conflict_of):.*\n", re.MULTILINE)


@dataclass
class Past:
    """The imports of one file."""

    receipt: Receipt  # the latest
    batch: PastImport
    versions: set[str] = field(default_factory=set)


def key(text: str) -> str:
    """Hash a name for a receipt."""
    return id_from("receipt", unicodedata.normalize("NFC", text))


def content_key(path: str, data: bytes) -> str:
    """Hash a file of the vault, so as to tell later whether someone has edited it."""
    if not layout.is_markdown(path):
        return key(sha256(data).hexdigest())
    return key(_FRONT_MATTER.sub(lambda front: _BOOKKEEPING.sub("", front[0]), legible(data)))


class Earlier:
    """What is known of the files of one haul. `origin` is what this import's receipts are to name."""

    def __init__(
        self,
        transaction: Transaction,
        home: Home,
        record: ImportHistory,
        haul: ImportBatch,
        files: Mapping[File, Folder],
    ) -> None:
        self._transaction, self._record, self._haul, self._files = transaction, record, haul, files
        self._paths = {key(path): path for path, _ in transaction.tree.walk()}
        self._entries = {entry.path: entry for entry in record.entries}
        self.sources = _source_keys(files)
        name, machine = key(haul.name), key(f"{platform.node()}\0{home.root}")
        location = key(f"{machine if haul.is_per_machine else ''}\0{haul.location}")
        self.origin = ImportOrigin(name, id_from(name, location), machine, location)

        collections: dict[str, list[PastImport]] = defaultdict(list)
        for batch in (*self._without_receipts(), *record.batches):
            if batch.origin.name == name:
                collections[batch.origin.collection].append(batch)
        shares = {collection: self._share(batches) for collection, batches in collections.items()}
        best = max(shares, key=shares.__getitem__, default=None)
        self._pasts: dict[str, Past] = {}
        if best and shares[best] >= 0.5:
            self.origin = self.origin._replace(collection=best)
            self._pasts = _pasts(collections[best])
        # A copy of a folder is known by its contents. One shared file does not make a folder a copy.
        self._is_known = bool(self._pasts) or 2 * sum(file.id in record.ids for file in files) >= len(files)

    def receipt(self, file: File) -> Receipt | None:
        past = self._pasts.get(self.sources[file])
        return past.receipt if past else None

    def has(self, file: File) -> bool:
        """Tell whether this version of a file was imported, whatever has become of it since."""
        past, version = self._pasts.get(self.sources[file]), key(file.id)
        if past is None:
            return (self._is_known and file.id in self._record.ids) or self._record.was_purged(file.id)
        if version == past.receipt.version:
            return True
        # An older version is a stale copy, unless someone has gone back to it where the newer one was.
        return version in past.versions and not (self._is_here(past.batch) and file.saved >= past.batch.time)

    def place_of(self, receipt: Receipt) -> str | None:
        """Give the path that an imported file has now, or None if it was removed."""
        return self._paths.get(receipt.path) or self._by_id.get(receipt.entry)

    @cached_property
    def orphans(self) -> dict[str, Receipt]:
        """Map the path of each imported file that its source no longer has to its receipt."""
        gone = self._pasts.keys() - self.sources.values() if self._haul.is_whole else set()
        receipts = (self._pasts[source].receipt for source in gone)
        used = set(map(self.place_of, filter(None, map(self.receipt, self._files))))
        return {path: one for one in receipts if (path := self.place_of(one)) and path not in used}

    @cached_property
    def _by_id(self) -> dict[str, str]:
        counts = Counter(entry.id for entry in self._record.entries)
        return {key(entry.id): entry.path for entry in self._record.entries if counts[entry.id] == 1}

    def _is_here(self, batch: PastImport) -> bool:
        return (batch.origin.machine, batch.origin.location) == (self.origin.machine, self.origin.location)

    def _share(self, batches: list[PastImport]) -> float:
        """Measure how much of an earlier collection is in this folder. The same location settles it."""
        if any(batch.origin.location == self.origin.location for batch in batches):
            return 2
        pasts = _pasts(batches)
        found = [(file, pasts[source]) for file, source in self.sources.items() if source in pasts]
        return sum(self._continues(*pair) for pair in found) / max(1, min(len(pasts), len(self.sources)))

    def _continues(self, file: File, past: Past) -> bool:
        """Tell whether a file from another location is likely to be the one that was imported."""
        if key(file.id) in past.versions:
            return True
        # On another machine, or on an unknown one, the same folder would have another location.
        machine = past.batch.origin.machine
        may_be_shared = not machine or (machine != self.origin.machine and not self._haul.is_per_machine)
        if may_be_shared and file.saved >= past.batch.time:
            return True
        return _likeness(file, self._entries.get(self.place_of(past.receipt) or "")) > 0.5

    def _without_receipts(self) -> Iterator[PastImport]:
        """Work out the receipts of imports that were made before commits held any, from their files."""
        root, ending = self._transaction.tree.root, f" from {self._haul.tool}"
        imports = [c for c in self._record.commits if not c.trailer("Folder") and c.subject.endswith(ending)]
        if not imports:
            return
        origin = ImportOrigin(self.origin.name, key("without receipts"), "", "")
        stems: dict[str, list[File]] = defaultdict(list)
        for file, folder in self._files.items():
            if isinstance(file, NoteItem):
                names = map(folder_name, (*file.place[:-1], PurePosixPath(file.place[-1]).stem))
                stems["/".join((folder.path, *names))].append(file)
        tops = tuple({f"{one.path}/{folder_name(file.place[0])}/" for file, one in self._files.items()})
        changes = log.changes(root, imports)
        for commit in imports:
            ids = set(commit.trailers("Id"))
            added = {c.path: c.new.id for c in changes[commit.id] if c.new and c.path.startswith(tops)}
            blobs = log.blobs(root, set(added.values()))
            receipts = []
            for path, blob in added.items():
                data, stem = blobs.get(blob, b""), path.removesuffix(".md")
                plain, _, ending = stem.rpartition("-")  # the id was added to a name that was taken
                entry_id = _stated_id(data)
                files = stems.get(plain if ending in ids else stem, [])
                entry = self._entries.get(path)
                note = max(files, key=lambda one: (one.id == entry_id, _likeness(one, entry)), default=None)
                version = note.id if note and note.id in ids else entry_id
                source = self.sources[note] if note else key(path)
                receipts.append(
                    Receipt(source, key(version), key(path), content_key(path, data), key(entry_id))
                )
            yield PastImport(commit.time, origin, receipts)


def _source_keys(files: Mapping[File, Folder]) -> dict[File, str]:
    """Names that differ only in Unicode form have one key, so repeats are numbered."""
    seen, keys = Counter[str](), {}
    for file in files:
        keys[file] = key(f"{file.source}\0{seen[key(file.source)]}")
        seen[key(file.source)] += 1
    return keys


def _pasts(batches: list[PastImport]) -> dict[str, Past]:
    pasts: dict[str, Past] = {}
    for batch in batches:
        for receipt in batch.receipts:
            versions = pasts[receipt.source].versions if receipt.source in pasts else set()
            pasts[receipt.source] = Past(receipt, batch, versions | {receipt.version})
    return pasts


def _likeness(file: File, entry: Entry | None) -> float:
    """Give the share of the shorter text's words that the other text has too."""
    if not (entry and isinstance(file, NoteItem)):
        return 0
    words = [set(content_words(text)) for text in (_FRONT_MATTER.sub("", legible(file.data)), entry.text)]
    return len(words[0] & words[1]) / max(1, min(map(len, words)))


def _stated_id(data: bytes) -> str:
    try:
        stated = Document.parse(data).field("id")
    except VaultError:
        return ""
    return str(stated.value) if stated else ""
