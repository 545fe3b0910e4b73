"""pi-hermes-memory's entries, from its Markdown files and from the table that mirrors them."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from vault_memory.base import limits
from vault_memory.base.dates import find_day, now
from vault_memory.base.text import WINDOWS_1252, NotTextError, canonical, decode, encoding_of, plain_newlines
from vault_memory.importers import source_folder
from vault_memory.importers.hermes.database import DatabaseRow
from vault_memory.importers.hermes.layout import project_named
from vault_memory.importers.items import EntryItem
from vault_memory.importers.source_folder import SourceFolder
from vault_memory.store.format.entry import CATEGORIES, Category, Target
from vault_memory.store.projects import Project

# A § alone on its line separates entries. After a closing comment, an editor may have put spaces around it.
_SEPARATOR = re.compile(r"^§$|(?<=-->)\s*\n[ \t]*§[ \t]*$", re.MULTILINE)
_UTF8_SEPARATOR = re.compile(r"(?m)^§\r?$".encode())
_WIDE_TEXT = re.compile(rb"\A(?:\xff\xfe|\xfe\xff)|(?:[^\0]\0{1,3}){2}")
_COMMENT = re.compile(r"[^\S\n]?<!--\s{0,9}(created ?=[^<>\n]{0,2000})-->")
# The comment that closes an entry ends its line, though people may have typed more lines below it.
_CLOSING_COMMENT = re.compile(rf"{_COMMENT.pattern}(?=[^\S\n]*$| <!--)", re.MULTILINE)
_PREFIX = re.compile(r"\[([\w -]{1,20})\]")
_REASON = re.compile(r"\s—\sFailed:\s(.*?)(?=\s—\s(?:Tool\sstate|Corrected\sto):\s|\Z)", re.DOTALL)
_SUFFIXES = {"failure_reason": "Failed", "tool_state": "Tool state", "corrected_to": "Corrected to"}


@dataclass(frozen=True)
class ParsedEntry:
    """An entry's text, and what its comment said."""

    text: str
    created: datetime | None
    last: datetime | None
    project: Project | None


def split(text: str) -> Iterator[tuple[int, str]]:
    """Yield each entry of a file, with the line on which it starts."""
    position, line = 0, 1
    for start, end in [*(found.span() for found in _SEPARATOR.finditer(text)), (len(text), len(text))]:
        chunk = text[position:start]
        if entry := chunk.strip():
            yield line + chunk.count("\n", 0, chunk.index(entry[0])), entry
        line += text.count("\n", position, end)
        position = end


def parse(entry: str) -> ParsedEntry:
    # A comment inside a line is a quotation. If the entry has no other, someone typed text after it instead.
    comments = _CLOSING_COMMENT if _CLOSING_COMMENT.search(entry) or "`<!--" in entry else _COMMENT
    pairs = (pair.partition("=") for comment in comments.findall(entry) for pair in comment.split(","))
    values = {key.strip(): value.strip() for key, _, value in pairs}
    name = ""
    with suppress(ValueError):
        name = base64.urlsafe_b64decode(values.get("project64", "") + "==").decode().strip()
    return ParsedEntry(
        comments.sub("", entry).strip(),
        find_day(values.get("created", "")),
        find_day(values.get("last", "")),
        project_named(name) if name else None,
    )


class EntryCollector:
    """Collects a directory's entries without duplicates. Add the files first, since rows only fill gaps."""

    def __init__(self, source: SourceFolder) -> None:
        self._source, self._batch = source, source.batch
        self.by_id: dict[str, EntryItem] = {}
        self._in_projects: set[tuple[Target, str]] = set()
        self._undated: set[str] = set()

    def add_file(self, path: Path, data: bytes, target: Target, project: Project | None) -> None:
        label, saved = self._source.label(path), source_folder.saved(path)
        for line, raw in split(self._decode(label, data)):
            entry = parse(raw)
            item = _item(f"{label}:{line}", entry, target, project, saved)
            if earlier := self.by_id.get(item.id):
                self._batch.skip(item.source, f"it repeats {earlier.source}")
            self._add(item, dated=bool(entry.created or entry.last))

    def add_row(self, where: str, row: DatabaseRow) -> None:
        entry = parse(plain_newlines(row["content"]).strip())
        entry = replace(
            entry,
            created=entry.created or find_day(row["created"]),
            last=entry.last or find_day(row["last_referenced"]),
        )
        project = project_named(row["project"]) if row["project"] and row["target"] != "user" else None
        targets: dict[str, Target] = {"user": "user", "failure": "failure"}
        target = targets.get(row["target"], "project" if project else "memory")
        item = _item(where, entry, target, project, now())

        # Multi-line failures lose their project in the table, and old tables have none for any row.
        lost = "failure" if target == "failure" else None if "project" in row else "project"
        if not item.project and (lost, canonical(item.text)) in self._in_projects:
            return
        if item.id in self._undated or item.id not in self.by_id:
            self._add(item if item.id in self.by_id else _from_table(item, row), dated=True)

    def _decode(self, label: str, data: bytes) -> str:
        """Decode each entry separately, so that one pasted in another encoding does not garble the rest."""
        # A crash can leave a file padded with zero bytes. In UTF-16 and UTF-32, short runs of them are text.
        data = re.sub(rb"\0{8}" if _WIDE_TEXT.search(data) else rb"\0", b"", data)
        texts, line = [], 1
        for part in _UTF8_SEPARATOR.split(data):
            try:
                if encoding_of(part) == WINDOWS_1252:
                    lines = range(line, line + part.count(b"\n") + 1)
                    self._batch.windows_1252.update(f"{label}:{number}" for number in lines)
                texts.append(decode(part))
            except NotTextError:
                texts.append("\n" * part.count(b"\n"))
                self._batch.skip(f"{label}:{line + bool(texts[:-1])}", source_folder.NOT_TEXT)
            line += part.count(b"\n")
        return "§".join(texts).replace("\0", "")

    def _add(self, item: EntryItem, *, dated: bool) -> None:
        key = item.id
        earlier = self.by_id.setdefault(key, item)
        if item.project:
            self._in_projects.add((item.target, canonical(item.text)))
        if dated:
            known = (item,) if key in self._undated else (item, earlier)
            created, updated = min(one.created for one in known), max(one.updated for one in known)
            self.by_id[key] = replace(earlier, created=created, updated=updated)
            self._undated.discard(key)
        elif earlier is item:
            self._undated.add(key)


def _item(
    where: str, entry: ParsedEntry, target: Target, project: Project | None, saved: datetime
) -> EntryItem:
    created = entry.created or entry.last or saved
    item = EntryItem(
        source=where,
        text=entry.text,
        target=target,
        project=project,
        created=created,
        updated=max(created, entry.last or created),
    )
    if target != "failure":
        return item
    prefix, reason = _PREFIX.match(entry.text), _REASON.search(entry.text)
    return replace(
        item,
        project=entry.project or project,
        category=_category(prefix[1]) if prefix else None,
        failure_reason=reason[1].strip()[: limits.REASON_CHARS] if reason else None,
    )


def _from_table(item: EntryItem, row: DatabaseRow) -> EntryItem:
    """Complete an entry that is only in the table. Only search found it there, so its tier is extended."""
    extras = (f" — {label}: {row[key]}" for key, label in _SUFFIXES.items() if row[key] not in item.text)
    return replace(
        item,
        text=item.text + "".join(extras),
        tier="extended",
        category=item.category or _category(row["category"]),
        failure_reason=item.failure_reason or row["failure_reason"][: limits.REASON_CHARS] or None,
        remark="it was only in the database, so it is either old or was removed from the files by hand",
    )


def _category(word: str) -> Category | None:
    return next((known for known in CATEGORIES if known == re.sub("[ _]", "-", word.lower())), None)
