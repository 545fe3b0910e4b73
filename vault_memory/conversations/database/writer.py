"""Writes conversations and messages, keeping one original of whatever forks have copied."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from vault_memory.conversations.database import fts
from vault_memory.conversations.database.schema import STRIDE, set_setting, setting, span, value, writing
from vault_memory.conversations.privacy import ConversationOrigin, Policy, digest
from vault_memory.conversations.transcripts.formats import Header
from vault_memory.conversations.transcripts.reader import Turn

_BRANCH_GAP = 8  # in ids; further than ranking looks for neighbours
_COLUMNS = "host, session, cwd, started, forked, project, path"
_EQUAL_MESSAGES = """
    SELECT id, copy FROM messages WHERE timestamp = ? AND role = ? AND fingerprint = ? AND entry = ?
    ORDER BY id DESC LIMIT 500
"""
_FIRST_COPIES = """
    SELECT min(other.id) AS id FROM messages AS own
    CROSS JOIN messages AS other USING (timestamp, role, fingerprint, entry)
    WHERE own.id BETWEEN ? AND ? AND NOT own.copy AND other.copy GROUP BY own.id
"""
_INSERT = """
    INSERT INTO messages (timestamp, role, fingerprint, entry, id, copy, line, text)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)
"""


@dataclass(frozen=True)
class ConversationRow:
    id: int
    header: Header
    origin: ConversationOrigin


def conversations(db: sqlite3.Connection, where: str = "1", *parameters: object) -> list[ConversationRow]:
    rows = db.execute(f"SELECT id, {_COLUMNS} FROM conversations WHERE {where}", parameters)
    return [
        ConversationRow(
            number, Header(host, session, cwd, started, bool(forked)), ConversationOrigin(cwd, project, path)
        )
        for number, host, session, cwd, started, forked, project, path in rows
    ]


def apply_exclusions(db: sqlite3.Connection, policy: Policy) -> None:
    """If the exclusions have changed, hide what they cover, and have every transcript checked again."""
    wanted = digest("\n".join(sorted(policy.excluded_labels))).hex()
    if policy.exclusions is None or setting(db, "exclusions") == wanted:
        return
    with writing(db):
        flags = [(policy.excludes(found.origin), found.id) for found in conversations(db)]
        db.executemany("UPDATE conversations SET excluded = ? WHERE id = ?", flags)
        db.execute("UPDATE files SET modified = NULL")
        set_setting(db, "exclusions", wanted)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[set[int]]:
    """Yield a set for `append`, and index its messages at the end. One batch is about a quarter faster."""
    with writing(db):
        added: set[int] = set()
        yield added
        fts.add(db, added)


def begin(db: sqlite3.Connection, header: Header, origin: ConversationOrigin) -> ConversationRow:
    """Add a conversation. Its transcript replaces what was imported without one."""
    same_session = conversations(db, "session = ? AND started = ?", header.session, header.started)
    for other in same_session:
        if origin.path and not other.origin.path:
            remove(db, other.id)
    # A second transcript of one conversation, such as a backup, repeats messages as a fork does.
    header = replace(header, forked=header.forked or bool(same_session))
    row = (*astuple(header)[:5], origin.project, origin.path)
    cursor = db.execute(f"INSERT INTO conversations ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return ConversationRow(cursor.lastrowid or 0, header, origin)


def append(
    db: sqlite3.Connection, conversation: ConversationRow, turns: Iterable[tuple[Turn, str]], added: set[int]
) -> int:
    """Store turns with their redacted texts, and put their ids in `added`. Return how many are new."""
    first, last = span(conversation.id)
    number = value(db, "SELECT max(id) FROM messages WHERE id BETWEEN ? AND ?", first, last)
    number = number or first + _BRANCH_GAP
    new = 0
    for (message, line, branched), text in turns:
        sent = message.timestamp or conversation.header.started
        identity = (sent, message.role, message.fingerprint, message.entry)
        equal = db.execute(_EQUAL_MESSAGES, identity).fetchall()
        if any(first <= other <= last for other, _ in equal):
            continue
        original = next((other for other, is_copy in equal if not is_copy), None)
        copy = _which_is_copy(db, conversation, original) if original else None
        number += _BRANCH_GAP if branched else 1
        db.execute(_INSERT, (*identity, number, copy == "new", line, text))
        added.add(number)
        if original and copy == "stored":
            db.execute("UPDATE messages SET copy = 1 WHERE id = ?", (original,))
            fts.remove(db, [original])
        new += copy is None
    return new


def remove(db: sqlite3.Connection, conversation: int) -> None:
    """Delete a conversation. A fork's copies of its messages become the originals."""
    promoted = fts.ids(db, _FIRST_COPIES, *span(conversation))
    db.executemany("UPDATE messages SET copy = 0 WHERE id = ?", zip(promoted))
    fts.postpone(db, promoted)
    remove_messages(db, fts.ids(db, "SELECT id FROM messages WHERE id BETWEEN ? AND ?", *span(conversation)))
    db.execute("DELETE FROM conversations WHERE id = ?", (conversation,))
    db.execute("DELETE FROM files WHERE conversation = ?", (conversation,))


def remove_messages(db: sqlite3.Connection, messages: Collection[int]) -> None:
    fts.remove(db, messages)
    db.executemany("DELETE FROM messages WHERE id = ?", zip(messages))


def _which_is_copy(db: sqlite3.Connection, new: ConversationRow, message: int) -> str | None:
    """Return which of two equal messages is the copy: `new`, `stored`, or None for neither."""
    (stored,) = conversations(db, "id = ?", message // STRIDE)
    if stored.header.session == new.header.session and not Path(stored.origin.path or "").is_file():
        return "stored"  # the transcript has moved, and hits should point at where it is
    if stored.header.forked and (not new.header.forked or new.header.started < stored.header.started):
        return "stored"
    return "new" if new.header.forked else None
