"""Writes conversations and messages, keeping one original of whatever forks have copied."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from vault_memory.conversations.database import fts
from vault_memory.conversations.database.schema import STRIDE, set_setting, setting, span, value, writing
from vault_memory.conversations.privacy import ConversationOrigin, Policy, digest
from vault_memory.conversations.transcripts.formats import Header
from vault_memory.conversations.transcripts.reader import Turn

_BRANCH_GAP = 8  # in ids; further than ranking looks for neighbours
_SELECT = "SELECT id, host, session, cwd, started, forked, project, path FROM conversations"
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
    rows = db.execute(f"{_SELECT} WHERE {where}", parameters)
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


class Writer:
    """The changes of one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.searchable: dict[int, str] = {}

    def begin(self, header: Header, origin: ConversationOrigin) -> ConversationRow:
        """Add a conversation. Its transcript replaces what was imported without one."""
        same_session = conversations(self.db, "session = ? AND started = ?", header.session, header.started)
        for other in same_session:
            if origin.path and not other.origin.path:
                self.remove(other.id)
        # A second transcript of one conversation, such as a backup, repeats messages as a fork does.
        header = replace(header, forked=header.forked or bool(same_session))
        row = (*astuple(header), origin.project, origin.path)
        columns = "host, session, cwd, started, forked, project, path"
        cursor = self.db.execute(f"INSERT INTO conversations ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return ConversationRow(cursor.lastrowid or 0, header, origin)

    def append(self, conversation: ConversationRow, turns: Iterable[tuple[Turn, str]]) -> Counter[str]:
        """Store turns, each with the text that may be kept. Count `messages` and `duplicates`."""
        first, last = span(conversation.id)
        number = value(self.db, "SELECT max(id) FROM messages WHERE id BETWEEN ? AND ?", first, last)
        number = previous = number or first + _BRANCH_GAP
        counts: Counter[str] = Counter()
        for (message, line, branched), text in turns:
            identity = (
                message.timestamp or conversation.header.started,
                message.role,
                message.fingerprint,
                message.entry,
            )
            equal = self.db.execute(_EQUAL_MESSAGES, identity).fetchall()
            if equal and any(first <= other <= last for other, _ in equal):
                counts["duplicates"] += 1
                continue
            original = next((other for other, copy in equal if not copy), None) if equal else None
            copy = self._copy_between(conversation, original) if original else None
            number += _BRANCH_GAP if branched else 1
            self.db.execute(_INSERT, (*identity, number, copy == "new", line, text))
            if copy != "new":
                self.searchable[number] = text
            if original and copy == "stored":
                self.db.execute("UPDATE messages SET copy = 1 WHERE id = ?", (original,))
                self.unindex(original, original)
            counts["duplicates" if copy else "messages"] += 1
        fts.mark_current(self.db, previous + 1, number)
        return counts

    def remove(self, conversation: int) -> None:
        """Delete a conversation. A fork's copies of its messages become the originals."""
        promoted = fts.ids(self.db, _FIRST_COPIES, *span(conversation))
        self.db.executemany("UPDATE messages SET copy = 0 WHERE id = ?", zip(promoted))
        fts.postpone(self.db, promoted)
        self.unindex(*span(conversation))
        self.db.execute("DELETE FROM messages WHERE id BETWEEN ? AND ?", span(conversation))
        self.db.execute("DELETE FROM conversations WHERE id = ?", (conversation,))
        self.db.execute("DELETE FROM files WHERE conversation = ?", (conversation,))

    def unindex(self, first: int, last: int) -> None:
        fts.remove(self.db, first, last)
        for number in [first] if first == last else [n for n in self.searchable if first <= n <= last]:
            self.searchable.pop(number, None)

    def _copy_between(self, new: ConversationRow, message: int) -> str | None:
        """Return which of two equal messages is the copy: `new`, `stored`, or None for neither."""
        (stored,) = conversations(self.db, "id = ?", message // STRIDE)
        if stored.header.session == new.header.session and not Path(stored.origin.path or "").is_file():
            return "stored"  # the transcript has moved, and hits should point at where it is
        if stored.header.forked and (not new.header.forked or new.header.started < stored.header.started):
            return "stored"
        return "new" if new.header.forked else None


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[Writer]:
    with writing(db):
        writer = Writer(db)
        yield writer
        fts.add(db, writer.searchable)
