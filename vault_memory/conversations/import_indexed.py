"""Imports conversations that another tool indexed, and whose transcripts may be gone."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vault_memory.conversations.archive import Archive
from vault_memory.conversations.database import writer
from vault_memory.conversations.transcripts.formats import Header, Message
from vault_memory.conversations.transcripts.noise import is_background_task
from vault_memory.conversations.transcripts.reader import Turn
from vault_memory.conversations.withholding.turns import kept


@dataclass(frozen=True)
class IndexedConversation:
    header: Header
    messages: list[Message]
    transcript: Path | None  # the better source, if it still exists


def import_conversations(
    archive: Archive, indexed: Iterable[IndexedConversation], *, dry_run: bool
) -> Counter[str]:
    """Store the new conversations. Count each as `new`, `known`, `background`, `excluded` or `forgotten`."""
    archive.policy.require_exclusions()
    archive.forgotten.refresh()
    known = {row.header.session for row in archive.stored()}
    outcomes: Counter[str] = Counter()
    for conversation in indexed:
        outcome = "known" if conversation.header.session in known else _outcome(archive, conversation)
        outcomes[outcome] += 1
        known.add(conversation.header.session)
        if outcome == "new" and not dry_run:
            _store(archive, conversation)
    return outcomes


def _outcome(archive: Archive, conversation: IndexedConversation) -> str:
    header, transcript = conversation.header, conversation.transcript
    origin = archive.policy.origin(header, str(transcript) if transcript else None)
    if is_background_task(conversation.messages[0].text):
        return "background"
    if archive.policy.excludes(origin):
        return "excluded"
    return "forgotten" if archive.forgotten.covers(header, origin) else "new"


def _store(archive: Archive, conversation: IndexedConversation) -> None:
    if conversation.transcript and archive.index([conversation.transcript]).conversations:
        return
    header, policy = conversation.header, archive.policy
    texts = kept([(message.role, message.text) for message in conversation.messages])
    pairs = zip(conversation.messages, texts, strict=True)
    turns = [(Turn(message, None), policy.stored(text)) for message, text in pairs if text]

    def write(db: sqlite3.Connection) -> None:
        with writer.transaction(db) as added:
            if not writer.conversations(db, "session = ?", header.session):
                writer.append(db, writer.begin(db, header, policy.origin(header, None)), turns, added)

    archive.using(write)
