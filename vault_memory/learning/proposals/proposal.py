"""A proposal, its changes, and the entries that a change replaces."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Literal

from vault_memory.base.errors import VaultError
from vault_memory.base.text import canonical
from vault_memory.memory.entries import validation
from vault_memory.store.format import fields, layout
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.identity import Version, is_same_entry
from vault_memory.store.read.catalog import Catalog, Scope
from vault_memory.store.write.transaction import Transaction

ChangeKind = Literal["retire", "rewrite", "merge"]


@dataclass(frozen=True)
class Change:
    """One change that a person accepts or rejects. It keeps its number while the others are decided."""

    number: int
    sources: tuple[Version, ...]  # the entries as they were when the change was proposed
    result: Version | None  # replaces the first source
    reason: str

    @property
    def kind(self) -> ChangeKind:
        return "retire" if self.result is None else "rewrite" if len(self.sources) == 1 else "merge"

    @property
    def text(self) -> str | None:
        return self.result.text if self.result else None

    @property
    def files(self) -> dict[str, bytes | None]:
        """The new contents of each path. None deletes the file."""
        deleted: dict[str, bytes | None] = {source.path: None for source in self.sources}
        return deleted | ({self.result.path: self.result.data} if self.result else {})

    @property
    def fingerprint(self) -> str:
        """The hash by which a rejected change is recognised. It covers the folder, but not the tier.

        A model words the same merge differently each time, so only a merge's sources count. A second
        rewrite of an entry may add a new fact, so a rewrite's words count too.
        """
        sources = sorted((_folder(source), canonical(source.text)) for source in self.sources)
        wording = canonical(self.text or "").casefold() if self.kind == "rewrite" else ""
        words = re.sub(r"[.,;:!]+(?= |\Z)", "", wording)
        return sha256(json.dumps([self.kind, sources, words]).encode()).hexdigest()[:32]


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str
    title: str
    created: datetime
    actor: str
    session: str | None
    base: str  # the commit that it was made against
    changes: tuple[Change, ...]

    def select(self, numbers: Collection[int]) -> list[Change]:
        """Return the changes with these numbers, or all of them if `numbers` is empty."""
        known = [change.number for change in self.changes]
        if unknown := set(numbers).difference(known):
            waiting = ", ".join(map(str, known))
            raise VaultError(f"Proposal {self.id} has no change {min(unknown)}. Still waiting: {waiting}.")
        return [change for change in self.changes if not numbers or change.number in numbers]


def find_sources(catalog: Catalog, sources: Sequence[Entry | Version]) -> list[Entry] | None:
    """Return the sources wherever in their folders they are now, or None if any has changed or gone."""
    found: dict[str, Entry] = {}
    reserved = {source.path for source in sources}
    for source in sources:
        place = layout.place_of(source.path)
        candidates = [
            entry
            for entry in (catalog.with_same_text(source.text, Scope.of(place[0])) if place else [])
            if entry.text == source.text and is_same_entry(entry, source)
            if entry.path == source.path or entry.path not in reserved | found.keys()
        ]
        if not candidates:
            return None
        entry = min(candidates, key=lambda entry: entry.path != source.path)
        found[entry.path] = entry
    return list(found.values())


def current_entries(transaction: Transaction, sources: Sequence[Entry | Version]) -> list[Entry]:
    """Return the sources as they are now. Raise if they have changed, or cannot be changed."""
    entries = transaction.query(lambda view: find_sources(view.catalog, sources))
    if not entries:
        raise VaultError(
            "It is out of date: a memory in it has changed or gone since. Reject it to clear it."
        )
    if masked := next((entry for entry in entries if entry.masked), None):  # a rewrite would lose the value
        raise VaultError(f"{masked.path} holds a secret now. See `vault-memory status`.")
    return entries


def compose_result(transaction: Transaction, sources: Sequence[Entry], text: str | None) -> Version | None:
    """Return the first source with `text` as its body, or None to retire it. Scan it, but write nothing."""
    first, *_ = map(transaction.document, sources)  # raises if any of them cannot be edited
    if text is None:
        return None
    body = validation.body(text, transaction.guard, "the proposed text")
    data = first.edited(fields.after_rewrite(first, sources, body), body)
    transaction.vet(sources[0].path, data)
    return Version(sources[0].path, data)


def _folder(source: Version) -> str:
    place = layout.place_of(source.path)
    return place[0].path if place else ""
