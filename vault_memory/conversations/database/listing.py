"""Lists stored conversations, and reads one whole."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from vault_memory.base.errors import AmbiguousError, VaultError
from vault_memory.base.text import one_line
from vault_memory.conversations.database.schema import STRIDE, span, value
from vault_memory.conversations.privacy import Policy
from vault_memory.conversations.transcripts.jsonl import storable

_SHORTEST_PREFIX = 6
_ITS_MESSAGES = f"messages.id BETWEEN conversations.id * {STRIDE} AND (conversations.id + 1) * {STRIDE} - 1"
_SUMMARIES = f"""
    SELECT id, session, host, project, cwd, path, started,
        (SELECT count(*) FROM messages WHERE {_ITS_MESSAGES}) AS size
    FROM conversations WHERE excluded = 0
"""


@dataclass(frozen=True)
class ConversationSummary:
    session: str
    host: str
    project: str | None
    cwd: str
    path: str | None
    started: str
    message_count: int


@dataclass(frozen=True)
class StoredMessage:
    line: int | None
    role: str
    timestamp: str
    text: str


@dataclass(frozen=True)
class StoredConversation(ConversationSummary):
    messages: list[StoredMessage]


def is_empty(db: sqlite3.Connection) -> bool:
    return value(db, "SELECT 1 FROM messages") is None


def counts(db: sqlite3.Connection) -> tuple[int, int]:
    """Count the conversations, and their messages without the copies in forks."""
    sql = f"""
        SELECT count(DISTINCT session), count(*) FROM conversations CROSS JOIN messages ON {_ITS_MESSAGES}
        WHERE excluded = 0 AND NOT copy
    """
    conversations, messages = db.execute(sql).fetchone()
    return conversations, messages


def recent(db: sqlite3.Connection, limit: int) -> list[ConversationSummary]:
    sql = "SELECT session FROM conversations WHERE excluded = 0 GROUP BY session ORDER BY min(started) DESC"
    rows = (_main_file(db, session) for (session,) in db.execute(sql).fetchmany(limit))
    return [ConversationSummary(*row[1:]) for row in rows if row]


def read(db: sqlite3.Connection, session: str, policy: Policy) -> StoredConversation:
    """Return a whole conversation. Its text is redacted again, in case it waits for a rebuild."""
    row = _main_file(db, full_id(db, session))
    if row is None:
        raise VaultError(
            f"No conversation has the id {one_line(storable(session), 60)}. "
            "`vault-memory sessions show` lists the latest."
        )
    sql = "SELECT line, role, timestamp, text FROM messages WHERE id BETWEEN ? AND ? ORDER BY id"
    rows = db.execute(sql, span(row[0]))
    messages = [StoredMessage(line, role, sent, policy.stored(text)) for line, role, sent, text in rows]
    return StoredConversation(**vars(ConversationSummary(*row[1:])), messages=messages)


def full_id(db: sqlite3.Connection, start: str) -> str:
    """Complete the start of a conversation's id. If nothing matches, return `start`."""
    start = storable(start)
    sql = "SELECT DISTINCT session FROM conversations WHERE session BETWEEN ? AND ? ORDER BY session LIMIT 10"
    found: list[str] = [row[0] for row in db.execute(sql, (start, start + "\U0010ffff"))]
    if start in found or not found or len(start) < _SHORTEST_PREFIX:
        return start
    if len(found) > 1:
        raise AmbiguousError("Several ids start that way. Give one in full.", found)
    return found[0]


def _main_file(db: sqlite3.Connection, session: str) -> Any:
    """Return the earliest and longest of the transcripts with this id. The rest are subagents or copies."""
    sql = f"{_SUMMARIES} AND session = ? ORDER BY started, size DESC, id DESC"
    return db.execute(sql, (session,)).fetchone()
