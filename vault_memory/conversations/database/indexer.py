"""Updates the database from transcripts, in short transactions that any process can resume."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from itertools import islice
from typing import BinaryIO

from vault_memory.base.progress import Progress, silent
from vault_memory.conversations.database import fts
from vault_memory.conversations.database.writer import Writer, conversations, transaction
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
class _Position:
    """How far a transcript has been read: a row of `files`."""

    conversation: int | None = None
    cursor: Cursor = field(default_factory=Cursor)


@dataclass(frozen=True)
class _Chunk:
    """Part of one file, read and redacted outside the lock."""

    found: FileStat
    after: Cursor  # the chunk is written only if the stored cursor is still this one
    batch: MessageBatch
    texts: list[str] = field(default_factory=list)
    source: tuple[Header, ConversationOrigin] | None = None  # None for a file that is left out
    restart: bool = False  # the file is new or was rewritten


class _ProgressBar:
    """Shows progress in hundredths of the bytes, since one file may be most of the work."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._steps = iter(progress(range(100), "Indexing conversations"))
        self._total, self._finished, self._shown = max(total, 1), 0, 0

    def advance(self, group: list[_Chunk]) -> None:
        self._finished += sum(chunk.found.size for chunk in group if chunk.batch.last)
        partial = 0 if group[-1].batch.last else group[-1].batch.cursor.offset
        self._take(100 * (self._finished + partial) // self._total - self._shown)

    def close(self) -> None:
        self._take(101)

    def _take(self, steps: int) -> None:
        self._shown += len(list(islice(self._steps, max(steps, 0))))


class Indexer:
    """Makes one pass over a scan of the transcripts."""

    def __init__(self, db: sqlite3.Connection, policy: Policy, forgotten: Forgotten) -> None:
        self.db, self.policy, self.forgotten = db, policy, forgotten
        self.report = IndexReport()

    def run(self, scan: TranscriptScan, deadline: float, progress: Progress = silent) -> IndexReport:
        """Read what has changed, newest first, until the deadline on `time.monotonic`."""
        self.forgotten.refresh()
        changed = self._changed(scan)
        self.report.files, self.report.remaining = len(scan.files), len(changed)
        self.report.unchanged = len(scan.files) - len(changed)
        self.report.skipped += {"unreadable_files": scan.unreadable}
        bar = _ProgressBar(progress, sum(found.size for found in changed))
        for group in _grouped((chunk for found in changed for chunk in self._chunks(found)), deadline):
            self._write(group)
            bar.advance(group)
        bar.close()
        while time.monotonic() < deadline and fts.rebuild_some(self.db, self.policy):
            pass
        self.report.backlog = fts.backlog(self.db)
        return self.report

    def _changed(self, scan: TranscriptScan) -> list[FileStat]:
        known = set(self.db.execute("SELECT key, modified, size FROM files"))
        return [found for found in scan.files if (digest(found.path), *found[:2]) not in known]

    def _position(self, path: str) -> _Position:
        sql = "SELECT conversation, offset, line, seal, tip, branched FROM files WHERE key = ?"
        row = self.db.execute(sql, (digest(path),)).fetchone()
        return _Position(row[0], Cursor(*row[1:])) if row else _Position()

    def _chunks(self, found: FileStat) -> Iterator[_Chunk]:
        try:
            with opened(found.path) as file:
                yield from self._read(file, found)
        except OSError:
            self.report.skipped["unreadable_files"] += 1
            self.report.remaining -= 1

    def _read(self, file: BinaryIO, found: FileStat) -> Iterator[_Chunk]:
        position = self._position(found.path)
        after = position.cursor
        source = self._source(file, found.path)
        if isinstance(source, str):
            yield _Chunk(found, after, MessageBatch(skipped=Counter([source]), cursor=after, last=True))
            return
        restart = position.conversation is None or not reader.continues(file, after)
        for batch in reader.batches(file, Cursor() if restart else after):
            texts = [self.policy.stored(turn.message.text) for turn in batch.turns]
            if restart and not texts and not batch.last:
                self.report.skipped += batch.skipped
                continue
            yield _Chunk(found, after, batch, texts, source, restart)
            after, restart = batch.cursor, False

    def _source(self, file: BinaryIO, path: str) -> tuple[Header, ConversationOrigin] | str:
        """Return the conversation's header and origin, or else a key of `SKIP_REASONS`."""
        opening = reader.opening(file, path)
        if opening is None:
            return "unknown_files"
        if opening.background:
            return "background_runs"
        origin = self.policy.origin(opening.header, storable(path))
        if self.policy.excludes(origin):
            return "excluded_files"
        return (
            "forgotten_files" if self.forgotten.covers(opening.header, origin) else (opening.header, origin)
        )

    def _write(self, group: list[_Chunk]) -> None:
        with transaction(self.db) as writer:
            self.forgotten.refresh()  # under the lock, in case of a `forget` since the file was read
            for chunk in group:
                position = self._position(chunk.found.path)
                if position.cursor != chunk.after:  # another process is reading the same file
                    done = position.cursor.offset >= chunk.batch.cursor.offset
                    self.report.remaining -= chunk.batch.last and done
                    continue
                if not (chunk.source and self.forgotten.covers(*chunk.source)):
                    self._save_position(chunk, self._store(writer, chunk, position))
                self.report.remaining -= chunk.batch.last

    def _store(self, writer: Writer, chunk: _Chunk, position: _Position) -> _Position:
        self.report.skipped += chunk.batch.skipped
        if chunk.source is None or (chunk.restart and not chunk.texts):
            return position  # the conversation stays even if its file was emptied or overwritten
        header, origin = chunk.source
        turns = list(zip(chunk.batch.turns, chunk.texts, strict=True))
        if header.forked:
            turns = [pair for pair in turns if not self.forgotten.covers_copy(pair[0].message.fingerprint)]
        if chunk.restart:
            self.report.conversations += not conversations(self.db, "session = ?", header.session)
            if position.conversation:
                writer.remove(position.conversation)
            conversation = writer.begin(header, origin)
        else:
            (conversation,) = conversations(self.db, "id = ?", position.conversation)
        counts = writer.append(conversation, turns)
        self.report.messages += counts.pop("messages", 0)
        self.report.skipped += counts + Counter(forgotten_messages=len(chunk.texts) - len(turns))
        return _Position(conversation.id, chunk.batch.cursor)

    def _save_position(self, chunk: _Chunk, position: _Position) -> None:
        seen = chunk.found[:2] if chunk.batch.last else (None, None)
        row = (digest(chunk.found.path), *seen, position.conversation, *astuple(position.cursor))
        self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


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
