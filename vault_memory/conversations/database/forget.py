"""Erases conversations from the database, and makes sure that they are never indexed again."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.conversations.database import fts
from vault_memory.conversations.database.schema import set_setting, setting, span, stored_time, value
from vault_memory.conversations.database.writer import ConversationRow, Writer, conversations, transaction
from vault_memory.conversations.privacy import ConversationOrigin, Forgotten, Policy
from vault_memory.conversations.transcripts import reader
from vault_memory.conversations.transcripts.discovery import TranscriptScan
from vault_memory.conversations.transcripts.formats import Header
from vault_memory.conversations.transcripts.jsonl import opened


@dataclass(frozen=True)
class ForgetRequest:
    """What to forget: one conversation by its id, or those whose origin has any of these labels."""

    session: str | None = None
    labels: frozenset[str] = frozenset()

    def covers(self, header: Header, origin: ConversationOrigin) -> bool:
        return header.session == self.session or not self.labels.isdisjoint(origin.labels())


@dataclass(frozen=True)
class Erasure:
    conversations: int
    messages: int  # erased from the database
    warnings: list[str]


def forget(
    db: sqlite3.Connection, request: ForgetRequest, scan: TranscriptScan, policy: Policy, forgotten: Forgotten
) -> Erasure:
    # Transcripts count as well as rows: a fork may hold copies of messages that were never indexed.
    sessions: set[str] = set()
    fingerprints: set[int] = set()
    for session, own in _on_disk(request, scan, policy):
        sessions.add(session)
        fingerprints |= own
    with transaction(db) as writer:
        for row in conversations(db):
            if request.covers(row.header, row.origin):
                sessions.add(row.header.session)
                fingerprints.update(_own_fingerprints(db, row))
        if not sessions:
            raise VaultError(
                "No conversation matches. `vault-memory sessions show` lists those that are known."
            )
        forgotten.add(sessions, fingerprints, request.labels, stored_time(now()))
        messages = _erase(writer, forgotten)
    return Erasure(len(sessions), messages, _compact(db))


def finish(db: sqlite3.Connection, forgotten: Forgotten) -> None:
    """Complete a `forget` that was killed, or that came after this database was backed up."""
    forgotten.refresh()
    if forgotten.size and setting(db, "forgotten") != str(forgotten.size):
        with transaction(db) as writer:
            forgotten.refresh()
            if setting(db, "forgotten") == str(forgotten.size):
                return
            _erase(writer, forgotten)
        _compact(db)


def redactions(db: sqlite3.Connection, clean: Callable[[str], str]) -> dict[int, str]:
    """Return the new text of each message that `clean` changes."""
    messages = db.execute("SELECT id, text FROM messages")
    return {number: cleaned for number, text in messages if (cleaned := clean(text)) != text}


def redact(db: sqlite3.Connection, clean: Callable[[str], str]) -> list[str]:
    """Pass every message through `clean`, leaving no trace of what it removes. Return warnings."""
    fts.prepare(db)
    cleaned = redactions(db, clean)
    with transaction(db) as writer:
        for number, text in cleaned.items():
            db.execute("UPDATE messages SET text = ? WHERE id = ?", (text, number))
            writer.unindex(number, number)
            if not value(db, "SELECT copy FROM messages WHERE id = ?", number):
                writer.searchable[number] = text
        fts.scrub(db)
    return _compact(db)


def _erase(writer: Writer, forgotten: Forgotten) -> int:
    """Delete everything that was forgotten, and return the number of messages."""
    db = writer.db
    before = value(db, "SELECT count(*) FROM messages")
    for found in conversations(db):
        if forgotten.covers(found.header, found.origin):
            writer.remove(found.id)
        elif found.header.forked:
            rows = db.execute("SELECT id, fingerprint FROM messages WHERE id BETWEEN ? AND ?", span(found.id))
            for message in [number for number, fingerprint in rows if forgotten.covers_copy(fingerprint)]:
                writer.unindex(message, message)
                db.execute("DELETE FROM messages WHERE id = ?", (message,))
    fts.scrub(db)
    set_setting(db, "forgotten", str(forgotten.size))
    return int(before - value(db, "SELECT count(*) FROM messages"))


def _compact(db: sqlite3.Connection) -> list[str]:
    """Rewrite the file and empty its log, since both keep deleted bytes. Return warnings."""
    db.execute("VACUUM")
    if value(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
        return ["Another process is reading the database. Its log keeps old text until that process is done."]
    return []


def _own_fingerprints(db: sqlite3.Connection, conversation: ConversationRow) -> list[int]:
    sql = "SELECT timestamp, fingerprint FROM messages WHERE id BETWEEN ? AND ?"
    rows = db.execute(sql, span(conversation.id))
    return [fingerprint for sent, fingerprint in rows if not _inherited(sent, conversation.header)]


def _on_disk(request: ForgetRequest, scan: TranscriptScan, policy: Policy) -> Iterator[tuple[str, set[int]]]:
    for found in scan.files:
        try:
            with opened(found.path) as file:
                opening = reader.opening(file, found.path)
                if opening and request.covers(header := opening.header, policy.origin(header, found.path)):
                    batches = reader.batches(file, reader.Cursor())
                    messages = (turn.message for batch in batches for turn in batch.turns)
                    yield (
                        header.session,
                        {m.fingerprint for m in messages if not _inherited(m.timestamp, header)},
                    )
        except OSError:
            continue  # what cannot be read cannot be indexed either


def _inherited(sent: str, header: Header) -> bool:
    """Return whether a fork copied the message from its parent. Forgetting the fork spares such messages."""
    return header.forked and sent < header.started
