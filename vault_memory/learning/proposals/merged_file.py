"""Writing the file that a rewrite or a merge leaves behind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vault_memory.base.dates import now, timestamp
from vault_memory.memory.entries import validation
from vault_memory.store.format.document import Document, Value
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.fields import MERGED_FROM
from vault_memory.store.format.identity import Version
from vault_memory.store.format.loader import CREATED_KEYS
from vault_memory.store.format.metadata import Metadata

if TYPE_CHECKING:  # start-up hooks import this package, and never write
    from vault_memory.store.write.transaction import Transaction


def composed(transaction: Transaction, sources: Sequence[Entry], text: str) -> Version:
    """Give the first source with `text` as its body, scanned but not yet written."""
    first = sources[0]
    body = validation.body(text, transaction.guard, "the proposed text")
    documents = [transaction.document(source) for source in sources]
    values: dict[str, Value | None] = {}
    if not documents[0].field("id"):
        values["id"] = first.id
    oldest = min(source.created for source in sources)
    if oldest < first.created or not documents[0].field(*CREATED_KEYS):
        values["created"] = timestamp(oldest)
    values["updated"] = timestamp(now())
    if len(sources) > 1:
        earlier = Version(first.path, transaction.read(first.path)).merged_from
        values |= _inherited(sources, documents[0], body)
        values[MERGED_FROM.key] = list(dict.fromkeys([*earlier, *(source.id for source in sources)]))
    data = documents[0].edited(values, body)
    transaction.vet(first.path, data)
    return Version(first.path, data)


def _inherited(sources: Sequence[Entry], document: Document, body: str) -> dict[str, Value]:
    """What the others know and the first does not."""
    first = sources[0]
    values: dict[str, Value] = {}
    stated = Metadata(first.path, document).tags("tags", "tag")
    tags: dict[str, str] = {}
    for tag in (
        *stated,
        *(tag for source in sources for tag in source.tags if f"#{tag}" not in body.split()),
    ):
        tags.setdefault(tag.casefold(), tag)
    if len(tags) > len({tag.casefold() for tag in stated}):
        values["tags"] = list(tags.values())
    for name in ("pinned", "category", "failure_reason"):
        if not getattr(first, name) and (given := [v for source in sources if (v := getattr(source, name))]):
            values[name] = given[0]
    return values
