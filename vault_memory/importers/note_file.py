"""The file that a note becomes: its own text, with the few keys that the vault needs."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from vault_memory.base.dates import find_day, now, timestamp
from vault_memory.base.errors import VaultError
from vault_memory.base.text import decode, trimmed
from vault_memory.importers.items import NoteItem
from vault_memory.store.format import document, fields
from vault_memory.store.format.document import Document
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.metadata import PLACEHOLDER


def parse(note: NoteItem) -> tuple[Document, str | None]:
    """Read a note, with a remark if its front matter had to be taken as text."""
    text = decode(note.data)
    try:
        return Document.parse(text.encode()), None
    except VaultError:
        remark = "its front matter could not be read, and is now part of its text"
        return Document.parse(document.render({}, trimmed(text))), remark


def render(
    note: NoteItem, source: Document, tool: str, entry_id: str, earlier: Entry | None, conflict_of: str | None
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


def _is_template(note: NoteItem, source: Document) -> bool:
    folders = (name.casefold().strip("0123456789 ._-") for name in note.place[1:-1])
    return "templates" in folders or bool(PLACEHOLDER.search(source.front))


def _created(note: NoteItem) -> datetime:
    """Prefer the date in a daily note's name, which unlike a file's time survives copying."""
    day = find_day(note.place[-1])
    return day if day and day <= now() else note.saved
