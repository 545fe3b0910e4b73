"""The file that a note becomes: its own text, with the few keys that the vault needs."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from vault_memory.base.dates import now, timestamp
from vault_memory.base.errors import VaultError
from vault_memory.base.text import decode, trimmed
from vault_memory.importers.items import NoteItem
from vault_memory.store.format import document, fields
from vault_memory.store.format.document import Document
from vault_memory.store.format.entry import Entry

_UPDATED_KEYS = ("updated", "modified", "updated_at")
_PLACEHOLDER = re.compile(r"\{\{|<%")


def parsed(note: NoteItem) -> tuple[Document, str | None]:
    """Read a note, with a remark if its front matter had to be taken as text."""
    text = decode(note.data)
    try:
        return Document.parse(text.encode()), None
    except VaultError:
        remark = "its front matter could not be read, and is now part of its text"
        return Document.parse(document.render({}, trimmed(text))), remark


def composed(
    note: NoteItem, source: Document, tool: str, entry_id: str, earlier: Entry | None, conflict_of: str | None
) -> bytes:
    """`earlier` is the version that this one follows. A conflict copy takes `entry_id` even over its own."""
    missing: dict[str, str] = {}
    # Every note that is made from a template would inherit its id and date.
    if not _is_template(note, source):
        if not source.field("id"):
            missing["id"] = entry_id
        if not source.field(*fields.CREATED.names, *_UPDATED_KEYS):
            missing["created"] = timestamp(
                earlier.created if earlier else _day_in(note.place[-1]) or note.saved
            )
        if not source.field("source"):
            missing["source"] = tool
        if earlier and not source.field(*_UPDATED_KEYS):
            missing["updated"] = timestamp(max(note.saved, earlier.created))
    with suppress(VaultError):  # front matter that is one {...} value takes no more keys
        if conflict_of:
            return source.edited(missing | {"id": entry_id, "conflict_of": conflict_of})
        return _with_keys(source, missing)
    return source.edited({})


def _with_keys(source: Document, values: Mapping[str, str]) -> bytes:
    """Add keys, without the YAML round trips that `Document.edited` makes where the file is plain."""
    is_plain = not source.yaml_fault and not source.front.lstrip("\n").startswith((" ", "{"))
    if not (values and is_plain and all(re.fullmatch(r"\w[\w:.-]*\w", value) for value in values.values())):
        return source.edited(values)
    lines = "".join(f"{key}: {value}\n" for key, value in values.items())
    return f"---\n{source.front}{lines}---\n{source.rest}".encode()


def _is_template(note: NoteItem, source: Document) -> bool:
    folders = (name.casefold().strip("0123456789 ._-") for name in note.place[1:-1])
    return "templates" in folders or bool(_PLACEHOLDER.search(source.front))


def _day_in(name: str) -> datetime | None:
    """Daily notes carry their date in their name, which unlike a file's time survives copying."""
    if day := re.search(r"(?<!\d)(199\d|20\d\d)([-_.]?)(\d\d)\2(\d\d)", name):
        with suppress(ValueError):
            moment = datetime(int(day[1]), int(day[3]), int(day[4]), tzinfo=UTC)
            return moment if moment <= now() else None
    return None
