"""The header, messages and tool calls in a transcript's records, whichever host wrote them."""

import hashlib
from dataclasses import dataclass, field
from pathlib import PurePath

from vault_memory.base import limits
from vault_memory.conversations.transcripts.hosts import reader_for
from vault_memory.conversations.transcripts.hosts.host_reader import Header, Kind, Model, timestamp_in
from vault_memory.conversations.transcripts.jsonl import Record, storable, string, tables
from vault_memory.conversations.transcripts.noise import spoken, without_injections

__all__ = ["Header", "Kind", "Model", "timestamp_in"]

ROLES = ("user", "assistant")
SEARCH_TOOL = "session_search"

_TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    timestamp: str  # empty when the host gave none
    entry: str  # the host's id for the message; old transcripts have none
    # The role and text before we took out what the user did not say. Rules for that may change.
    recorded: tuple[str, str] | None = field(default=None, repr=False, compare=False)
    only_dialog: bool = False  # it is a dialog's question or answer, which earlier rules passed over

    @property
    def fingerprint(self) -> int:
        """A hash that a message shares with its copy in a fork. It is stored, so it must never change."""
        role, text = self.recorded or (self.role, self.text)
        digest = hashlib.sha256(f"{self.timestamp}\n{role}\n{text}".encode()).digest()
        return int.from_bytes(digest[:8], signed=True)


def header_in(record: Record, path: str = "") -> Header | None:
    return reader_for(record).header(record, PurePath(path))


def message_in(record: Record, kind: Kind = "conversation") -> Message | None:
    """Return what the user or the model said in a record, without thinking, tool calls and noise.

    A subagent's brief counts as the assistant's, since an agent wrote it.
    """
    raw = reader_for(record).message(record)
    if not raw or raw.role not in ROLES:
        return None
    blocks = _texts(raw.content)
    recorded = "\n".join(filter(None, map(without_injections, blocks)))
    said = "\n".join(filter(None, map(spoken, blocks))) if raw.role == "user" else recorded
    if not (text := f"{said}\n{without_injections(raw.dialog)}".strip() if raw.dialog else said):
        return None
    role = "assistant" if raw.by_agent or (kind != "conversation" and not raw.dialog) else raw.role
    entry = raw.id[: limits.LABEL_CHARS]
    return Message(role, text, timestamp_in(record), entry, (raw.role, recorded or text), not said)


def is_noise(record: Record) -> bool:
    return reader_for(record).is_noise(record)


def calls_search(record: Record) -> bool:
    """Tell whether a record is a call of our own search tool. Hosts put a prefix before the tool's name."""
    parts = reader_for(record).parts(record)
    return any((string(part, "name") or string(part, "tool")).endswith(SEARCH_TOOL) for part in parts)


def count_tool_calls(record: Record) -> int:
    reader = reader_for(record)
    return sum(string(part, "type") in reader.call_types for part in reader.parts(record))


def _texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [storable(content)]
    return [string(block, "text") for block in tables(content) if block.get("type") in _TEXT_BLOCKS]
