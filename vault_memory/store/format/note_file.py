"""Reading a note: its entry, and the names and labels by which search finds it."""

from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256

from vault_memory.base import limits
from vault_memory.base.text import plain_newlines
from vault_memory.store.format import layout
from vault_memory.store.format.document import Document
from vault_memory.store.format.entry import Entry, Problem
from vault_memory.store.format.metadata import Metadata
from vault_memory.store.format.outline import outline

CREATED_KEYS = ("created", "date", "created_at")

_UPDATED_KEYS = ("updated", "modified", "updated_at")
_OWN_KEYS = (
    *CREATED_KEYS,
    *_UPDATED_KEYS,
    *("id", "title", "pinned", "session", "failure_reason", "conflict_of", "merged_from"),
)


@dataclass(frozen=True)
class Note:
    entry: Entry
    names: str  # its title, aliases and chosen file name, one on each line
    labels: str  # its other headings, its tags and the values of its properties
    dated: bool  # false when the dates are the fallback's
    warnings: tuple[Problem, ...]


def read(path: str, document: Document, fallback: tuple[datetime, datetime]) -> Note:
    place = layout.place_of(path)
    assert place
    folder, tier = place
    metadata = Metadata(path, document)
    metadata.check_syntax()
    marked = outline(document.body)
    created, updated = metadata.date(*CREATED_KEYS), metadata.date(*_UPDATED_KEYS)
    stated_id, title = metadata.text("id"), metadata.text("title", limit=1000)
    category, source = metadata.category(), metadata.text("source", limit=1000)
    tags = {tag.casefold(): tag for tag in (*metadata.tags(), *marked.tags)}
    # People use these two keys as well: for a topic, and for the page or book that a note comes from.
    ours = {"category": category, "source": stated_id and not set(source or "") & set(" /")}
    properties = metadata.properties(but=(*_OWN_KEYS, *filter(ours.get, ours)))
    entry = Entry(
        id=stated_id or derived_id(path),
        path=path,
        text=document.body,
        target=folder.target,
        project=folder.project,
        tier=tier,
        created=created or updated or fallback[0],
        updated=updated or created or fallback[1],
        category=category or ("failure" if folder.target == "failure" else None),
        title=title or marked.title,
        tags=tuple(tags.values())[: limits.TAGS],
        pinned=metadata.flag("pinned"),
        source=source,
        session=metadata.text("session"),
        failure_reason=metadata.text("failure_reason", limit=limits.REASON_CHARS),
        conflict_of=metadata.text("conflict_of"),
        aliases=tuple(metadata.aliases())[: limits.TAGS],
        properties=tuple(properties.items()),
    )
    file_name = layout.chosen_name(path, entry.id)
    # One of our own entries that has lost its text is damaged, whatever tags it has.
    if not entry.text and file_name:
        entry, properties = replace(entry, text=_properties_as_text(entry, document)), {}
    heading = marked.title if marked.opens_with_title else None
    names = dict.fromkeys(filter(None, (title or heading, *entry.aliases, file_name)))
    labels = dict.fromkeys((*marked.headings, *entry.tags, *properties.values(), entry.failure_reason))
    return Note(
        entry,
        names="\n".join(names),
        labels="\n".join(label for label in labels if label and label not in names),
        dated=bool(created or updated),
        warnings=tuple(metadata.warnings),
    )


def derived_id(path: str) -> str:
    return "p" + sha256(path.encode()).hexdigest()[:9]


def _properties_as_text(entry: Entry, document: Document) -> str:
    """Give a note that has only properties something to read. Failing all else, that is its front matter."""
    known = {"title": entry.title, "aliases": ", ".join(entry.aliases), "tags": ", ".join(entry.tags)}
    lines = [f"{name}: {value}" for name, value in (*known.items(), *entry.properties) if value]
    if lines or document.field("id"):  # an id and dates alone are what is left of an emptied entry
        return "\n".join(lines)
    return plain_newlines(document.front).strip()
