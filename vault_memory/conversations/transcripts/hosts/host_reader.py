"""What a host's transcript reader provides."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from vault_memory.base import limits
from vault_memory.base.dates import timestamp
from vault_memory.conversations.transcripts.jsonl import Record, string, table, tables

_STORED_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
_MAX_PATH_CHARS = 4096


@dataclass(frozen=True)
class Header:
    """What a transcript says about itself."""

    host: str  # the reader's `host`
    session: str
    cwd: str
    started: str
    forked: bool  # it may begin with copies of another conversation's messages


class RawMessage(NamedTuple):
    role: str
    content: object  # a text, or a list of blocks
    id: str


class HostReader:
    """Reads the records of one host. Used as it is, it finds nothing in a record."""

    host = ""
    call_types: tuple[str, ...] = ()  # the types of the `parts` that are tool calls
    output_types: tuple[str, ...] = ()  # and of those that are a tool's output

    # Text that the host adds to messages.
    injected_tags: tuple[str, ...] = ()  # patterns for the names of the tags around injected blocks
    trailers: tuple[re.Pattern[str], ...] = ()  # text that is appended to a message
    notices: tuple[str, ...] = ()  # a message that starts with one of these is the host's own
    prompt_wrappers: tuple[re.Pattern[str], ...] = ()  # text that is put before a prompt in print mode

    def owns(self, record: Record) -> bool:
        return False

    def header(self, record: Record) -> Header | None:
        return None

    def message(self, record: Record) -> RawMessage | None:
        return None

    def is_noise(self, record: Record) -> bool:
        """Tell whether a record holds only the host's own text, an injection, or a copy of other records."""
        return False

    def parts(self, record: Record) -> list[Record]:
        """Return the objects in a record that may be a tool call or a tool's output."""
        message = table(record, "message")
        return [message, *tables(message.get("content"))]

    def tree_position(self, record: Record) -> tuple[str, str] | None:
        """Return the ids of the record's parent and of the record, if branches share one transcript."""
        return None

    def _header(self, fields: Record, session_key: str, *, forked: bool) -> Header:
        session = string(fields, session_key)[: limits.LABEL_CHARS]
        cwd = string(fields, "cwd")[:_MAX_PATH_CHARS]
        return Header(self.host, session, cwd, timestamp_in(fields), forked)


def timestamp_in(record: Record) -> str:
    """Return a record's time in the stored form, or an empty text if it has none."""
    value = record.get("timestamp") or table(record, "message").get("timestamp")
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            if _STORED_TIMESTAMP.fullmatch(value):
                return value
            return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC), fixed_width=True)
        if isinstance(value, int | float):
            return timestamp(datetime.fromtimestamp(value / 1000, UTC), fixed_width=True)
    except (ValueError, OverflowError, OSError):
        pass  # a message is worth keeping without its time
    return ""
