"""The outcome of indexing conversations, as lines."""

from collections.abc import Iterator

from vault_memory.base.text import plural
from vault_memory.conversations.database.indexer import SKIP_REASONS, IndexReport


def index_lines(report: IndexReport) -> Iterator[str]:
    new = f"{plural(report.messages, 'new message')}, {plural(report.conversations, 'new conversation')}"
    yield f"Read {plural(report.files, 'file')} ({report.unchanged:,} unchanged): {new}."
    if report.skipped:
        yield "Skipped:"
        yield from (
            f"{report.skipped[key]:>9,}  {what}" for key, what in SKIP_REASONS.items() if report.skipped[key]
        )
