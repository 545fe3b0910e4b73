"""The header, messages and tool calls in a transcript's records, whichever host wrote them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from vault_memory.base import limits
from vault_memory.conversations.transcripts.hosts import reader_for
from vault_memory.conversations.transcripts.hosts.host_reader import Header, timestamp_in
from vault_memory.conversations.transcripts.jsonl import Record, storable, string, tables
from vault_memory.conversations.transcripts.noise import spoken

__all__ = ["Header", "timestamp_in"]

ROLES = ("user", "assistant")
SEARCH_TOOL = "session_search"


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    timestamp: str  # empty when the host gave none
    entry: str  # the host's id for the message; old transcripts have none

    @property
    def fingerprint(self) -> int:
        """A hash that a message shares with its copy in a fork. It is stored, so it must never change."""
        digest = hashlib.sha256(f"{self.timestamp}\n{self.role}\n{self.text}".encode()).digest()
        return int.from_bytes(digest[:8], signed=True)


def header_in(record: Record) -> Header | None:
    return reader_for(record).header(record)


def message_in(record: Record) -> Message | None:
    """Return what the user or the model said in a record, without thinking, tool calls and noise."""
    raw = reader_for(record).message(record)
    if raw and raw.role in ROLES and (text := _text(raw.content)):
        return Message(raw.role, text, timestamp_in(record), raw.id[: limits.LABEL_CHARS])
    return None


def is_noise(record: Record) -> bool:
    return reader_for(record).is_noise(record)


def calls_search(record: Record) -> bool:
    """Tell whether a record is a call of our own search tool. Hosts put a prefix before the tool's name."""
    parts = reader_for(record).parts(record)
    return any((string(part, "name") or string(part, "tool")).endswith(SEARCH_TOOL) for part in parts)


def count_tool_calls(record: Record) -> int:
    reader = reader_for(record)
    return sum(string(part, "type") in reader.call_types for part in reader.parts(record))


def tool_outputs_in(record: Record) -> Iterator[str]:
    reader = reader_for(record)
    for part in reader.parts(record):
        if (string(part, "type") or string(part, "role")) in reader.output_types:
            content = part.get("content") or part.get("output")
            yield from [content] if isinstance(content, str) else (string(b, "text") for b in tables(content))


def _text(content: object) -> str:
    if isinstance(content, str):
        return spoken(storable(content))
    blocks = (block for block in tables(content) if block.get("type") in ("text", "Text"))
    return "\n".join(filter(None, (spoken(string(block, "text")) for block in blocks)))
