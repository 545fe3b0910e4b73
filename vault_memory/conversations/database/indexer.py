"""Updates the database from transcripts, in short transactions that any process can resume."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from itertools import islice
from typing import BinaryIO

from vault_memory.base.progress import Progress, silent
from vault_memory.conversations.database import fts, writer
from vault_memory.conversations.privacy import ConversationOrigin, Forgotten, Policy, digest
from vault_memory.conversations.transcripts import reader
from vault_memory.conversations.transcripts.discovery import FileStat, TranscriptScan
from vault_memory.conversations.transcripts.formats import Header
from vault_memory.conversations.transcripts.jsonl import opened, storable
from vault_memory.conversations.transcripts.reader import Cursor, MessageBatch

SKIP_REASONS = {
    "broken_lines": "lines that are not JSON",
    "oversized_lines": "lines over the size limit",
    "other_records": "records with nothing said: tools, host notes, unknown types",
    "duplicates": "messages that were stored already, as in forks",
    "forgotten_messages": "copies of forgotten messages",
    "background_runs": "background runs of memory tools",
    "excluded_files": "excluded transcripts",
    "forgotten_files": "forgotten transcripts",
    "unknown_files": "files with no conversation that we recognise",
    "unreadable_files": "files or folders that could not be read",
}

_TRANSACTION_FILES = 200

_Source = tuple[Header, ConversationOrigin]


@dataclass
class IndexReport:
    files: int = 0  # transcripts found
    unchanged: int = 0
    conversations: int = 0  # new ones
    messages: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    remaining: int = 0  # transcripts that there was no time for
    backlog: int = 0  # stored messages that wait for a rebuild of the index
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Chunk:
    """Part of one file, read and redacted outside the lock."""

    found: FileStat
    after: Cursor  # the chunk is written only if the stored cursor is still this one
    batch: MessageBatch
    texts: list[str] = field(default_factory=list)
    source: _Source | None = None  # None for a file that is left out
    restart: bool = False  # the file is new or was rewritten


class Indexer:
    """Makes one pass over a scan of the transcripts."""

    def __init__(self, db: sqlite3.Connection, policy: Policy, forgotten: Forgotten) -> None:
        self.db, self.policy, self.forgotten = db, policy, forgotten
        self.report = IndexReport()

    def run(self, scan: TranscriptScan, deadline: float, progress: Progress = silent) -> IndexReport:
        """Read what has changed, newest first, until the deadline on `time.monotonic`."""
        self.forgotten.refresh()
        known = set(self.db.execute("SELECT key, modified, size FROM files"))
        changed = [found for found in scan.files if (digest(found.path), *found[:2]) not in known]
        self.report.files, self.report.remaining = len(scan.files), len(changed)
        self.report.unchanged = len(scan.files) - len(changed)
        self.report.skipped += {"unreadable_files": scan.unreadable}
        groups = _grouped((chunk for found in changed for chunk in self._chunks(found)), deadline)
        for group in _with_progress(groups, sum(found.size for found in changed), progress):
            self._write(group)
        while time.monotonic() < deadline and fts.rebuild_some(self.db, self.policy):
            pass
        self.report.backlog = len(fts.outdated(self.db))
        return self.report

    def _position(self, path: str) -> tuple[int | None, Cursor]:
        """Return the conversation that a transcript is stored as, and how far it has been read."""
        sql = "SELECT conversation, offset, line, seal, tip, branched FROM files WHERE key = ?"
        row = self.db.execute(sql, (digest(path),)).fetchone()
        return (row[0], Cursor(*row[1:])) if row else (None, Cursor())

    def _chunks(self, found: FileStat) -> Iterator[_Chunk]:
        try:
            with opened(found.path) as file:
                yield from self._read(file, found)
        except OSError:
            self.report.skipped["unreadable_files"] += 1
            self.report.remaining -= 1

    def _read(self, file: BinaryIO, found: FileStat) -> Iterator[_Chunk]:
        conversation, after = self._position(found.path)
        source = self._source(file, found.path)
        if isinstance(source, str):
            yield _Chunk(found, after, MessageBatch(skipped=Counter([source]), cursor=after, last=True))
            return
        restart = conversation is None or not reader.continues(file, after)
        for batch in reader.batches(file, Cursor() if restart else after):
            texts = [self.policy.stored(turn.message.text) for turn in batch.turns]
            if restart and not texts and not batch.last:
                self.report.skipped += batch.skipped
                continue
            yield _Chunk(found, after, batch, texts, source, restart)
            after, restart = batch.cursor, False

    def _source(self, file: BinaryIO, path: str) -> _Source | str:
        """Return the conversation's header and origin, or else a key of `SKIP_REASONS`."""
        opening = reader.opening(file, path)
        if opening is None:
            return "unknown_files"
        if opening.background:
            return "background_runs"
        origin = self.policy.origin(opening.header, storable(path))
        if self.policy.excludes(origin):
            return "excluded_files"
        if self.forgotten.covers(opening.header, origin):
            return "forgotten_files"
        return opening.header, origin

    def _write(self, group: list[_Chunk]) -> None:
        with writer.transaction(self.db) as added:
            self.forgotten.refresh()  # under the lock, in case of a `forget` since the file was read
            for chunk in group:
                conversation, cursor = self._position(chunk.found.path)
                if cursor != chunk.after:  # another process is reading the same file
                    self.report.remaining -= chunk.batch.last and cursor.offset >= chunk.batch.cursor.offset
                    continue
                self.report.remaining -= chunk.batch.last
                if chunk.source and self.forgotten.covers(*chunk.source):
                    continue
                self.report.skipped += chunk.batch.skipped
                # A conversation stays even if its file was emptied, or overwritten with something else.
                if chunk.source and (chunk.texts or not chunk.restart):
                    conversation = self._store(chunk, chunk.source, conversation, added)
                    cursor = chunk.batch.cursor
                seen = chunk.found[:2] if chunk.batch.last else (None, None)
                row = (digest(chunk.found.path), *seen, conversation, *astuple(cursor)[:5])
                self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def _store(self, chunk: _Chunk, source: _Source, stored_as: int | None, added: set[int]) -> int:
        """Store the chunk's messages, and return the id of their conversation."""
        header, origin = source
        turns = list(zip(chunk.batch.turns, chunk.texts, strict=True))
        if header.forked:
            turns = [pair for pair in turns if not self.forgotten.covers_copy(pair[0].message.fingerprint)]
        if chunk.restart:
            self.report.conversations += not writer.conversations(self.db, "session = ?", header.session)
            if stored_as:
                writer.remove(self.db, stored_as)
            conversation = writer.begin(self.db, header, origin)
        else:
            (conversation,) = writer.conversations(self.db, "id = ?", stored_as)
        new = writer.append(self.db, conversation, turns, added)
        self.report.messages += new
        self.report.skipped += {"duplicates": len(turns) - new}
        self.report.skipped += {"forgotten_messages": len(chunk.texts) - len(turns)}
        return conversation.id


def _grouped(chunks: Iterator[_Chunk], deadline: float) -> Iterator[list[_Chunk]]:
    """Group small files into one transaction. The first chunk is always taken, so each run advances."""
    group: list[_Chunk] = []
    messages = characters = 0
    for chunk in chunks:
        group.append(chunk)
        messages, characters = messages + len(chunk.texts), characters + sum(map(len, chunk.texts))
        full = messages >= reader.BATCH_MESSAGES or characters >= reader.BATCH_BYTES
        if full or not chunk.batch.last or len(group) >= _TRANSACTION_FILES or time.monotonic() >= deadline:
            yield group
            if time.monotonic() >= deadline:
                return
            group, messages, characters = [], 0, 0
    if group:
        yield group


def _with_progress(groups: Iterator[list[_Chunk]], total: int, progress: Progress) -> Iterator[list[_Chunk]]:
    """Show progress in hundredths of the `total` bytes, since one file may be most of the work."""
    steps = iter(progress(range(100), "Indexing conversations"))
    finished = shown = 0
    for group in groups:
        yield group
        finished += sum(chunk.found.size for chunk in group if chunk.batch.last)
        partial = 0 if group[-1].batch.last else group[-1].batch.cursor.offset
        due = 100 * (finished + partial) // max(total, 1)
        shown += len(list(islice(steps, max(due - shown, 0))))
    list(steps)
