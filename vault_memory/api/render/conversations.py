"""The outcome of indexing conversations, as lines."""

from collections.abc import Iterator

from vault_memory.api.conversations import IndexedTranscripts
from vault_memory.base.text import plural
from vault_memory.conversations.database.indexer import SKIP_REASONS


def index_lines(indexed: IndexedTranscripts) -> Iterator[str]:
    new = f"{plural(indexed.messages, 'new message')}, {plural(indexed.conversations, 'new conversation')}"
    yield f"Read {plural(indexed.files, 'file')} ({indexed.unchanged:,} unchanged): {new}."
    if skipped := [f"{count:>9,}  {SKIP_REASONS[key]}" for key, count in indexed.skipped.items() if count]:
        yield "Skipped:"
        yield from skipped
