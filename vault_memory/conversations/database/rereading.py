"""Corrects stored conversations that older reading rules made."""

import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from vault_memory.conversations.database import fts, writer
from vault_memory.conversations.database.schema import span, writing
from vault_memory.conversations.database.writer import ConversationRow, Identity
from vault_memory.conversations.privacy import ConversationOrigin
from vault_memory.conversations.transcripts.formats import Header
from vault_memory.conversations.transcripts.reader import Turn

_SUBAGENT_FILE = "agent-*.jsonl"  # Claude Code's
_RELABEL = """
    UPDATE messages SET role = 'assistant' WHERE id BETWEEN ? AND ? AND role = 'user' AND NOT EXISTS (
        SELECT 1 FROM messages AS other WHERE other.id != messages.id
        AND (other.timestamp, other.role, other.fingerprint, other.entry)
            = (messages.timestamp, messages.role, messages.fingerprint, messages.entry)
    )
"""


class _Reading(NamedTuple):
    """What one version of the rules made of a line."""

    line: int | None
    text: str
    identity: Identity


def correct_header(
    db: sqlite3.Connection, conversation: int, header: Header, origin: ConversationOrigin
) -> ConversationRow:
    """Update a conversation's row. Its project stays, since the folder that told it may be gone."""
    sql = """
        UPDATE conversations SET host = ?, session = ?, cwd = ?, started = ?,
        forked = forked OR ?, project = coalesce(project, ?) WHERE id = ?
    """
    fields = (header.host, header.session, header.cwd, header.started, header.forked, origin.project)
    db.execute(sql, (*fields, conversation))
    writer.set_parent(db, conversation, header.parent if header.kind == "subagent" else None)
    (row,) = writer.conversations(db, "id = ?", conversation)
    return row


def correct_messages(
    db: sqlite3.Connection,
    conversation: ConversationRow,
    after_line: int,
    turns: Sequence[tuple[Turn, str]],
    added: set[int],
) -> int:
    """Make `turns` the messages after a line, as `writer.append` would. Return how many are new."""
    first, last = span(conversation.id)
    sql = """
        SELECT id, line, text, timestamp, role, fingerprint, entry FROM messages
        WHERE id BETWEEN ? AND ? AND line > ? ORDER BY id
    """
    rows = db.execute(sql, (first, last, after_line)).fetchall()
    stored = [_Reading(line, text, Identity(*identity)) for _, line, text, *identity in rows]
    read = [_Reading(turn.line, text, conversation.identity(turn.message)) for turn, text in turns]
    same = 0  # the rows before the first difference stay as they are
    while same < min(len(stored), len(read)) and stored[same] == read[same]:
        same += 1
    if same < len(stored):
        by_record = {(new.line, new.identity.role): new for new in read}
        for old in set(stored) - set(read):
            fts.request_scrub(db)
            if new := by_record.get((old.line, old.identity.role)):
                added.update(_correct_copies(db, old, new))
        writer.remove_between(db, rows[same][0], last)
    appended = writer.append(db, conversation, turns[same:], added)
    return min(appended, len({new.line for new in read} - {old.line for old in stored}))


def mark_subagents(db: sqlite3.Connection, paths: Mapping[int, str]) -> None:
    """Recognise subagents by their transcripts' names, which is all that is left once those are gone."""
    marked = set(fts.ids(db, "SELECT conversation AS id FROM details"))
    # This kind of path splits at either slash.
    found = [
        n for n, path in paths.items() if n not in marked and PureWindowsPath(path).match(_SUBAGENT_FILE)
    ]
    if found:
        with writing(db):
            for number in found:
                for row in writer.conversations(db, "id = ? AND path = ?", number, paths[number]):
                    writer.set_parent(db, number, row.header.session)
                    db.execute(_RELABEL, span(number))


def _correct_copies(db: sqlite3.Connection, old: _Reading, new: _Reading) -> list[int]:
    """Correct a message in the forks that share it too, since their transcripts may be gone."""
    equal = [number for number, _ in writer.equal_messages(db, old.identity)]
    sent, _, fingerprint, entry = new.identity
    sql = "UPDATE messages SET timestamp = ?, fingerprint = ?, entry = ?, text = ? WHERE id = ?"
    db.executemany(sql, ((sent, fingerprint, entry, new.text, number) for number in equal))
    fts.remove(db, equal)
    return equal
