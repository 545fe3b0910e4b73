"""Erases conversations from the database, and makes sure that they are never indexed again."""

import sqlite3
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass

from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.conversations.database import fts, writer
from vault_memory.conversations.database.schema import set_setting, setting, span, stored_time, value, writing
from vault_memory.conversations.privacy import ConversationOrigin, Forgotten, Policy
from vault_memory.conversations.transcripts import reader
from vault_memory.conversations.transcripts.discovery import TranscriptScan, usual_folders
from vault_memory.conversations.transcripts.formats import Header
from vault_memory.conversations.transcripts.jsonl import opened

_Fingerprints = list[tuple[str, int]]  # the timestamp and fingerprint of each message


@dataclass(frozen=True)
class Erasure:
    conversations: int
    messages: int  # erased from the database
    warnings: list[str]


def forget(
    db: sqlite3.Connection, session: str | None, labels: Set[str], policy: Policy, forgotten: Forgotten
) -> Erasure:
    """Erase the conversation with this id, or those whose origin has any of these labels."""

    def is_chosen(header: Header, origin: ConversationOrigin) -> bool:
        return header.session == session or not labels.isdisjoint(origin.labels())

    # Transcripts count as well as rows: a fork may hold copies of messages that were never indexed.
    chosen = list(_on_disk(is_chosen, policy))
    with writing(db):
        rows = writer.conversations(db)
        chosen += [
            (row.header, _fingerprints(db, row.id)) for row in rows if is_chosen(row.header, row.origin)
        ]
        if not chosen:
            raise VaultError(
                "No conversation matches. `vault-memory sessions show` lists those that are known."
            )
        sessions = {header.session for header, _ in chosen}
        fingerprints = {
            fingerprint
            for header, messages in chosen
            for sent, fingerprint in messages
            if not (header.forked and sent < header.started)  # forgetting a fork spares its parent's messages
        }
        forgotten.add(sessions, fingerprints, labels, stored_time(now()))
        erased = _erase(db, forgotten)
    return Erasure(len(sessions), erased, _compact(db))


def finish(db: sqlite3.Connection, forgotten: Forgotten) -> None:
    """Complete a `forget` that was killed, or that came after this database was backed up."""
    forgotten.refresh()
    if forgotten.size and setting(db, "forgotten") != str(forgotten.size):
        with writing(db):
            forgotten.refresh()
            if setting(db, "forgotten") == str(forgotten.size):
                return
            _erase(db, forgotten)
        _compact(db)


def redactions(db: sqlite3.Connection, clean: Callable[[str], str]) -> list[int]:
    """Return the ids of the messages that `clean` changes."""
    return [number for number, text in db.execute("SELECT id, text FROM messages") if clean(text) != text]


def redact(db: sqlite3.Connection, clean: Callable[[str], str]) -> list[str]:
    """Pass every message through `clean`, leaving no trace of what it removes. Return warnings."""
    changed = redactions(db, clean)  # slow, so it takes no lock; the update reads each text again
    db.create_function("clean", 1, clean)
    with writing(db):
        db.executemany("UPDATE messages SET text = clean(text) WHERE id = ?", zip(changed))
        fts.postpone(db, changed)
        fts.scrub(db)
    return _compact(db)


def _erase(db: sqlite3.Connection, forgotten: Forgotten) -> int:
    """Delete everything that was forgotten, and return the number of messages."""
    before = value(db, "SELECT count(*) FROM messages")
    for found in writer.conversations(db):
        if forgotten.covers(found.header, found.origin):
            writer.remove(db, found.id)
        elif found.header.forked:
            rows = db.execute("SELECT id, fingerprint FROM messages WHERE id BETWEEN ? AND ?", span(found.id))
            copies = [number for number, fingerprint in rows if forgotten.covers_copy(fingerprint)]
            writer.remove_messages(db, copies)
    fts.scrub(db)
    set_setting(db, "forgotten", str(forgotten.size))
    return int(before - value(db, "SELECT count(*) FROM messages"))


def _compact(db: sqlite3.Connection) -> list[str]:
    """Rewrite the file and empty its log, since both keep deleted bytes. Return warnings."""
    db.execute("VACUUM")
    if value(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
        return ["Another process is reading the database. Its log keeps old text until that process is done."]
    return []


def _fingerprints(db: sqlite3.Connection, conversation: int) -> _Fingerprints:
    sql = "SELECT timestamp, fingerprint FROM messages WHERE id BETWEEN ? AND ?"
    return db.execute(sql, span(conversation)).fetchall()


def _on_disk(
    is_chosen: Callable[[Header, ConversationOrigin], bool], policy: Policy
) -> Iterator[tuple[Header, _Fingerprints]]:
    for found in TranscriptScan.of(usual_folders()).files:
        with suppress(OSError), opened(found.path) as file:  # what cannot be read cannot be indexed either
            opening = reader.opening(file, found.path)
            if opening and is_chosen(opening.header, policy.origin(opening.header, found.path)):
                messages = (t.message for batch in reader.batches(file, reader.Cursor()) for t in batch.turns)
                yield opening.header, [(message.timestamp, message.fingerprint) for message in messages]
