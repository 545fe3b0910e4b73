"""Applies today's privacy rules and scanner to stored text, whether or not its transcript still exists."""

import sqlite3

from vault_memory.conversations.database import fts, writer
from vault_memory.conversations.database.schema import STRIDE, span, value, writing
from vault_memory.conversations.privacy import Policy
from vault_memory.conversations.withholding.turns import kept

_BATCH_MESSAGES = 500
_OUTDATED = "SELECT id FROM outdated WHERE id BETWEEN ? AND ?"


def some(db: sqlite3.Connection, policy: Policy) -> bool:
    """Clean and index a batch of outdated messages. Return False if there were none."""
    if not fts.outdated(db, 1):
        return False
    with writing(db):
        batch = []
        # Whole conversations, since a request not to remember also covers the messages around it.
        for conversation in sorted({number // STRIDE for number in fts.outdated(db, _BATCH_MESSAGES)}):
            _withhold(db, conversation)
            batch += fts.ids(db, _OUTDATED, *span(conversation))
        for number, text in fts.texts(db, batch):
            if (redacted := policy.stored(text)) != text:
                db.execute("UPDATE messages SET text = ? WHERE id = ?", (redacted, number))
                fts.request_scrub(db)  # the first release may have indexed the secret
        fts.remove(db, batch)
        fts.add(db, batch)
    return True


def private(db: sqlite3.Connection, conversation: int) -> dict[int, str | None]:
    """Return the messages that still hold private text, each with what may be kept of it, if anything."""
    if not value(db, _OUTDATED, *span(conversation)):
        return {}
    title, last = span(conversation)
    sql = "SELECT id, role, text FROM messages WHERE id > ? AND id <= ? ORDER BY id"
    rows = db.execute(sql, (title, last)).fetchall()
    texts = kept([(role, text) for _, role, text in rows])
    changes = {
        number: public for (number, _, text), public in zip(rows, texts, strict=True) if public != text
    }
    return changes and changes | {title: None}


def _withhold(db: sqlite3.Connection, conversation: int) -> None:
    if changes := private(db, conversation):
        writer.withhold_title(db, conversation)
        writer.withdraw(db, [number for number, text in changes.items() if text is None])
        shortened = {number: text for number, text in changes.items() if text}
        db.executemany("UPDATE messages SET text = ? WHERE id = ?", [row[::-1] for row in shortened.items()])
        fts.postpone(db, shortened)
        fts.request_scrub(db)
