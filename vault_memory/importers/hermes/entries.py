"""pi-hermes-memory's entries, from its Markdown files and from the table that mirrors them."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from vault_memory.base import limits
from vault_memory.base.dates import now
from vault_memory.base.text import WINDOWS_1252, NotTextError, canonical, decode, encoding_of, plain_newlines
from vault_memory.importers import source_folder
from vault_memory.importers.hermes.database import Row
from vault_memory.importers.hermes.layout import project_named
from vault_memory.importers.items import EntryItem, ImportBatch
from vault_memory.importers.source_folder import Source
from vault_memory.store.format.entry import CATEGORIES, Category, Target
from vault_memory.store.projects import Project

# Any other § is text, unless it follows an entry's closing comment and an editor has only padded it.
_SEPARATOR = re.compile(r"^§$|(?<=-->)\s*\n[ \t]*§[ \t]*$", re.MULTILINE)
_UTF8_SEPARATOR = re.compile(r"(?m)^§\r?$".encode())
_WIDE_TEXT = re.compile(rb"\A(?:\xff\xfe|\xfe\xff)|(?:[^\0]\0{1,3}){2}")
_COMMENT = re.compile(r"[^\S\n]?<!--\s{0,9}(created ?=[^<>\n]{0,2000})-->")
# It closes an entry, but people type below it.
_CLOSING_COMMENT = re.compile(rf"{_COMMENT.pattern}(?=[^\S\n]*$| <!--)", re.MULTILINE)
_PREFIX = re.compile(r"\[([\w -]{1,20})\]")
_REASON = re.compile(r"\s—\sFailed:\s(.*?)(?=\s—\s(?:Tool\sstate|Corrected\sto):\s|\Z)", re.DOTALL)
_SUFFIXES = {"failure_reason": "Failed", "tool_state": "Tool state", "corrected_to": "Corrected to"}


@dataclass(frozen=True)
class Decoded:
    """An entry's text, and what its comment said."""

    text: str
    created: datetime | None
    last: datetime | None
    project: Project | None


def split(text: str) -> Iterator[tuple[int, str]]:
    """Each entry of a file, with the line on which it starts."""
    position, line = 0, 1
    for start, end in [*(found.span() for found in _SEPARATOR.finditer(text)), (len(text), len(text))]:
        chunk = text[position:start]
        if entry := chunk.strip():
            yield line + chunk.count("\n", 0, chunk.index(entry[0])), entry
        line += text.count("\n", position, end)
        position = end


def decoded(entry: str) -> Decoded:
    # Within a line it is being quoted, unless the entry has no other: then someone typed on after it.
    comments = _CLOSING_COMMENT if _CLOSING_COMMENT.search(entry) or "`<!--" in entry else _COMMENT
    pairs = (pair.partition("=") for comment in comments.findall(entry) for pair in comment.split(","))
    values = {key.strip(): value.strip() for key, _, value in pairs}
    name = ""
    with suppress(ValueError):
        name = base64.urlsafe_b64decode(values.get("project64", "") + "==").decode().strip()
    return Decoded(
        comments.sub("", entry).strip(),
        _date(values.get("created", "")),
        _date(values.get("last", "")),
        project_named(name) if name else None,
    )


class Collection:
    """The entries of a directory, each once. Add the files first, since rows only fill their gaps."""

    def __init__(self, haul: ImportBatch) -> None:
        self._haul = haul
        self._by_id: dict[str, EntryItem] = {}
        self._in_projects: set[tuple[Target, str]] = set()
        self._undated: set[str] = set()

    def memories(self) -> list[EntryItem]:
        return list(self._by_id.values())

    def add_file(
        self, agent: Source, path: Path, data: bytes, target: Target, project: Project | None
    ) -> None:
        label, saved = agent.label(path), source_folder.saved(path)
        for line, raw in split(self._text_of(label, data)):
            entry = decoded(raw)
            memory = _memory(f"{label}:{line}", entry, target, project, saved)
            if earlier := self._by_id.get(memory.id):
                self._haul.skip(memory.source, f"it repeats {earlier.source}")
            self._add(memory, dated=bool(entry.created or entry.last))

    def add_row(self, row: Row) -> None:
        entry = decoded(plain_newlines(row["content"]).strip())
        entry = replace(
            entry,
            created=entry.created or _date(row["created"]),
            last=entry.last or _date(row["last_referenced"]),
        )
        project = project_named(row["project"]) if row["project"] and row["target"] != "user" else None
        targets: dict[str, Target] = {"user": "user", "failure": "failure"}
        target = targets.get(row["target"], "project" if project else "memory")
        memory = _memory(row.source, entry, target, project, now())

        # Multi-line failures lose their project in the table, and old tables have none for any row.
        lost = "failure" if target == "failure" else None if row.has("project") else "project"
        if not memory.project and (lost, canonical(memory.text)) in self._in_projects:
            return
        if memory.id in self._undated or memory.id not in self._by_id:
            self._add(memory if memory.id in self._by_id else _from_table(memory, row), dated=True)

    def _text_of(self, label: str, data: bytes) -> str:
        """Decode each entry by itself, so that one which was pasted in another encoding costs no other."""
        # A crash can leave a file padded with zero bytes. In UTF-16 and UTF-32, short runs of them are text.
        data = re.sub(rb"\0{8}" if _WIDE_TEXT.search(data) else rb"\0", b"", data)
        texts, line = [], 1
        for part in _UTF8_SEPARATOR.split(data):
            try:
                if encoding_of(part) == WINDOWS_1252:
                    lines = range(line, line + part.count(b"\n") + 1)
                    self._haul.windows_1252.update(f"{label}:{number}" for number in lines)
                texts.append(decode(part))
            except NotTextError:
                texts.append("\n" * part.count(b"\n"))
                self._haul.skip(f"{label}:{line + bool(texts[:-1])}", source_folder.NOT_TEXT)
            line += part.count(b"\n")
        return "§".join(texts).replace("\0", "")

    def _add(self, memory: EntryItem, *, dated: bool) -> None:
        key = memory.id
        earlier = self._by_id.setdefault(key, memory)
        if memory.project:
            self._in_projects.add((memory.target, canonical(memory.text)))
        if dated:
            known = (memory,) if key in self._undated else (memory, earlier)
            created, updated = min(one.created for one in known), max(one.updated for one in known)
            self._by_id[key] = replace(earlier, created=created, updated=updated)
            self._undated.discard(key)
        elif earlier is memory:
            self._undated.add(key)


def _memory(
    where: str, entry: Decoded, target: Target, project: Project | None, saved: datetime
) -> EntryItem:
    created = entry.created or entry.last or saved
    memory = EntryItem(
        source=where,
        text=entry.text,
        target=target,
        project=project,
        created=created,
        updated=max(created, entry.last or created),
    )
    if target != "failure":
        return memory
    prefix, reason = _PREFIX.match(entry.text), _REASON.search(entry.text)
    return replace(
        memory,
        project=entry.project or project,
        category=_category(prefix[1]) if prefix else None,
        failure_reason=reason[1].strip()[: limits.REASON_CHARS] if reason else None,
    )


def _from_table(memory: EntryItem, row: Row) -> EntryItem:
    """A row with no entry in the files was only ever found by search, as an extended entry is."""
    extras = (f" — {label}: {row[key]}" for key, label in _SUFFIXES.items() if row[key] not in memory.text)
    return replace(
        memory,
        text=memory.text + "".join(extras),
        tier="extended",
        category=memory.category or _category(row["category"]),
        failure_reason=memory.failure_reason or row["failure_reason"][: limits.REASON_CHARS] or None,
        remark="it was only in the database, so it is either old or was removed from the files by hand",
    )


def _category(word: str) -> Category | None:
    return next((known for known in CATEGORIES if known == re.sub("[ _]", "-", word.lower())), None)


def _date(text: str) -> datetime | None:
    if day := re.match(r"(2\d{3})[-/.](\d\d?)[-/.](\d\d?)", text):
        with suppress(ValueError):
            return datetime(int(day[1]), int(day[2]), int(day[3]), tzinfo=UTC)
    return None
