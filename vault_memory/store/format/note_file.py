"""Reading a note: its entry, and the names and labels by which search finds it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from vault_memory.base import limits
from vault_memory.base.text import plain_newlines
from vault_memory.store.format import fields, layout
from vault_memory.store.format.document import Document
from vault_memory.store.format.entry import Entry, Problem
from vault_memory.store.format.identity import path_id
from vault_memory.store.format.metadata import Metadata
from vault_memory.store.format.outline import outline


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
    stated = fields.read(metadata)
    # People use these two keys as well: for a topic, and for the page or book that a note comes from.
    is_ours = {
        "category": stated["category"],
        "source": stated["id"] and not set(stated["source"] or "") & set(" /"),
    }
    properties = metadata.properties(but=[name for name in fields.BY_NAME if is_ours.get(name, True)])
    created, updated = stated["created"], stated["updated"]
    tags = {tag.casefold(): tag for tag in (*stated["tags"], *marked.tags)}
    derived: dict[str, Any] = {
        "id": stated["id"] or path_id(path),
        "created": created or updated or fallback[0],
        "updated": updated or created or fallback[1],
        "category": stated["category"] or ("failure" if folder.target == "failure" else None),
        "title": stated["title"] or marked.title,
        "tags": tuple(tags.values())[: limits.TAGS],
    }
    entry = Entry(
        path=path,
        text=document.body,
        target=folder.target,
        project=folder.project,
        tier=tier,
        properties=tuple(properties.items()),
        **stated | derived,
    )
    file_name = layout.chosen_name(path, entry.id)
    # One of our own entries that has lost its text is damaged, whatever tags it has.
    if not entry.text and file_name:
        entry, properties = replace(entry, text=_properties_as_text(entry, document)), {}
    heading = marked.title if marked.opens_with_title else None
    names = dict.fromkeys(filter(None, (stated["title"] or heading, *entry.aliases, file_name)))
    labels = dict.fromkeys((*marked.headings, *entry.tags, *properties.values(), entry.failure_reason))
    return Note(
        entry,
        names="\n".join(names),
        labels="\n".join(label for label in labels if label and label not in names),
        dated=bool(created or updated),
        warnings=tuple(metadata.warnings),
    )


def _properties_as_text(entry: Entry, document: Document) -> str:
    """Give a note that has only properties something to read. Failing all else, that is its front matter."""
    known = {"title": entry.title, "aliases": ", ".join(entry.aliases), "tags": ", ".join(entry.tags)}
    lines = [f"{name}: {value}" for name, value in (*known.items(), *entry.properties) if value]
    if lines or document.field("id"):  # an id and dates alone are what is left of an emptied entry
        return "\n".join(lines)
    return plain_newlines(document.front).strip()
