"""Recognises the turn that a search is made from.

"What did we decide about auth?" is in its transcript before the model searches for it, and would be
the best match for itself.
"""

import os
import sqlite3
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO

from vault_memory.conversations.database import fts
from vault_memory.conversations.database.schema import STRIDE, span, stored_time
from vault_memory.conversations.transcripts import jsonl
from vault_memory.conversations.transcripts.formats import SEARCH_TOOL, calls_search, message_in

_RECENT = timedelta(minutes=10)
_LATEST_PROMPTS = """
    SELECT id FROM messages WHERE timestamp BETWEEN ? AND ? AND role = 'user' ORDER BY timestamp DESC LIMIT 10
"""
_TAIL_BYTES = 256 << 10


def messages(db: sqlite3.Connection, session: str | None, now: datetime) -> set[int]:
    """Return the caller's last prompt and the messages after it. Without `session`, guess the caller."""
    if session:
        conversations = fts.ids(db, "SELECT id FROM conversations WHERE session = ?", session)
    else:
        prompts = fts.ids(db, _LATEST_PROMPTS, stored_time(now - _RECENT), stored_time(now))
        conversations = list({prompt // STRIDE for prompt in prompts})
    turns = (_last_turn(db, conversation) for conversation in conversations)
    return {message for turn in turns if turn and (session or _is_asking(db, turn)) for message in turn}


def _last_turn(db: sqlite3.Connection, conversation: int) -> list[int]:
    first, last = span(conversation)
    prompt = "SELECT id FROM messages WHERE id BETWEEN ? AND ? AND role = 'user' ORDER BY id DESC LIMIT 1"
    return fts.ids(db, f"SELECT id FROM messages WHERE id BETWEEN ({prompt}) AND ?", first, last, last)


def _is_asking(db: sqlite3.Connection, turn: list[int]) -> bool:
    """Return whether the turn is an unanswered question, or the model has called the search in it."""
    sql = "SELECT text, path FROM messages, conversations WHERE messages.id = ? AND conversations.id = ?"
    text, path = db.execute(sql, (turn[0], turn[0] // STRIDE)).fetchone()
    return (len(turn) == 1 and text.endswith(("?", "？"))) or bool(path and _has_searched(path))


def _has_searched(path: str) -> bool:
    searched = False
    with suppress(OSError), jsonl.opened(path) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        tail = file.read()
        for line in jsonl.lines(BytesIO(tail if SEARCH_TOOL.encode() in tail else b"")):
            if (message := message_in(line.record)) and message.role == "user":
                searched = False
            searched = searched or calls_search(line.record)
    return searched
