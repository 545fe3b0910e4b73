"""What each host writes in its transcripts. The hosts' record types differ, so a record names its host."""

import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from vault_memory.base import limits
from vault_memory.conversations.transcripts.jsonl import Record, storable, string, table
from vault_memory.conversations.transcripts.noise import spoken

ROLES = ("user", "assistant")
SEARCH_TOOL = "session_search"

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
_CODEX_ROLES = {
    "UserMessage": "user",
    "AgentMessage": "assistant",
    "user_message": "user",
    "agent_message": "assistant",
}
_CLAUDE_HOST_TEXT = ("isMeta", "isCompactSummary", "isApiErrorMessage")


@dataclass(frozen=True)
class Header:
    """What a transcript says about itself."""

    host: str  # pi (Selesai too), claude-code or codex
    session: str
    cwd: str
    started: str
    forked: bool  # it may begin with copies of another conversation's messages


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    timestamp: str  # empty when the host gave none
    entry: str  # the host's id for it; old files have none

    @property
    def fingerprint(self) -> int:
        """The same for a message and its copy in a fork. It is stored, so it must never change."""
        digest = hashlib.sha256(f"{self.timestamp}\n{self.role}\n{self.text}".encode()).digest()
        return int.from_bytes(digest[:8], signed=True)


def header_in(record: Record) -> Header | None:
    match record.get("type"):
        case "session":
            parent = record.get("parentSession") or record.get("branchedFrom")
            return _header("pi", record, "id", forked=bool(parent))
        case "message" if "message" in record:  # the header was torn, so it may be a fork
            return _header("pi", record, "sessionId", forked=True)
        case "session_meta":
            payload = {"timestamp": record.get("timestamp")} | table(record, "payload")
            return _header("codex", payload, "id", forked=bool(payload.get("forked_from_id")))
        case "event_msg":
            return Header("codex", "", "", timestamp_in(record), forked=True)
        case "user" | "assistant" if "message" in record:  # nothing marks a fork of Claude Code's
            return _header("claude-code", record, "sessionId", forked=True)
    return None


def message_in(record: Record) -> Message | None:
    """What the user or the model said in a record, leaving out thinking, tools and noise."""
    match record.get("type"):
        case "message":
            body = table(record, "message")
            role, content, entry = string(body, "role"), body.get("content"), string(record, "id")
        case "user" | "assistant" if not is_noise(record):
            role, content = record["type"], table(record, "message").get("content")
            entry = string(record, "uuid")
        case "event_msg":
            item = table(table(record, "payload"), "item") or table(record, "payload")
            role = _CODEX_ROLES.get(string(item, "type"), "")
            content, entry = item.get("content") or item.get("message"), string(item, "id")
        case _:
            return None
    text = _text(content) if role in ROLES else ""
    return Message(role, text, timestamp_in(record), entry[: limits.LABEL_CHARS]) if text else None


def is_noise(record: Record) -> bool:
    """Whether a record holds only the host's own text, an injection, or a repeat of other records."""
    match record.get("type"):
        case "message":
            return table(record, "message").get("role") in ("system", "custom", "hookMessage")
        case "user" | "assistant":
            return any(record.get(flag) for flag in _CLAUDE_HOST_TEXT)
        case "response_item":
            return table(record, "payload").get("type") == "message"
        case "event_msg":
            kind = string(table(record, "payload"), "type")
            return kind != "item_completed" and kind not in _CODEX_ROLES
        case "custom_message" | "session_meta" | "turn_context" | "world_state" | "compacted":
            return True
    return "sessionId" in record  # the rest of Claude Code's bookkeeping


def calls_search(record: Record) -> bool:
    """Whether a record is a model's call of our own search. Hosts put a prefix before the tool's name."""
    content, payload = table(record, "message").get("content"), table(record, "payload")
    parts = [payload, table(payload, "item"), *(content if isinstance(content, list) else ())]
    names = (string(part, "name") or string(part, "tool") for part in parts if isinstance(part, dict))
    return any(name.endswith(SEARCH_TOOL) for name in names)


def timestamp_in(record: Record) -> str:
    value = record.get("timestamp") or table(record, "message").get("timestamp")
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            if _STAMP.fullmatch(value):  # as hosts write it
                return value
            return stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        if isinstance(value, int | float):
            return stamp(datetime.fromtimestamp(value / 1000, UTC))
    except (ValueError, OverflowError, OSError):
        pass  # a message is worth keeping without its time
    return ""


def stamp(moment: datetime) -> str:
    """The stored form of a moment. Its order as text is its order in time."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _header(host: str, fields: Record, id_key: str, *, forked: bool) -> Header:
    session = string(fields, id_key)[: limits.LABEL_CHARS]
    return Header(host, session, string(fields, "cwd")[:4096], timestamp_in(fields), forked)


def _text(content: object) -> str:
    if isinstance(content, str):
        return spoken(storable(content))
    texts = [
        spoken(string(block, "text"))
        for block in (content if isinstance(content, list) else ())
        if isinstance(block, dict) and block.get("type") in ("text", "Text")
    ]
    return "\n".join(filter(None, texts))
