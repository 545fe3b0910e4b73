"""Brings the database up to date with transcripts, in short transactions that any process can resume."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from itertools import islice
from typing import BinaryIO

from vault_memory.base.progress import Progress, silent
from vault_memory.conversations.database import fts
from vault_memory.conversations.database import writer as rows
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
    """What one run did."""

    files: int = 0  # transcripts found
    unchanged: int = 0
    conversations: int = 0  # new ones
    messages: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    remaining: int = 0  # transcripts that there was no time for
    backlog: int = 0  # stored messages that wait for a rebuild of the index


@dataclass(frozen=True)
class _Place:
    """A row of `files`."""

    conversation: int | None = None
    cursor: Cursor = field(default_factory=Cursor)


@dataclass(frozen=True)
class _Piece:
    """Part of one file, read and redacted outside the lock."""

    found: FileStat
    after: Cursor  # what the database must still say for this piece to be next
    batch: MessageBatch
    texts: list[str] = field(default_factory=list)
    source: tuple[Header, ConversationOrigin] | None = None  # None for a file that is left out
    restart: bool = False  # the file is new or was rewritten


class _Bar:
    """Shows progress in hundredths of the bytes, since one file may be most of the work."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._steps = iter(progress(range(100), "Indexing conversations"))
        self._total, self._finished, self._shown = max(total, 1), 0, 0

    def advance(self, group: list[_Piece]) -> None:
        self._finished += sum(piece.found.size for piece in group if piece.batch.last)
        begun = 0 if group[-1].batch.last else group[-1].batch.cursor.offset
        self._take(100 * (self._finished + begun) // self._total - self._shown)

    def close(self) -> None:
        self._take(101)

    def _take(self, steps: int) -> None:
        self._shown += len(list(islice(self._steps, max(steps, 0))))


class Indexer:
    """One run."""

    def __init__(self, db: sqlite3.Connection, policy: Policy, forgotten: Forgotten) -> None:
        self.db, self.policy, self.forgotten = db, policy, forgotten
        self.report = IndexReport()

    def run(self, sweep: TranscriptScan, deadline: float, progress: Progress = silent) -> IndexReport:
        """Read what has changed, newest first, until the deadline on `time.monotonic`."""
        self.forgotten.refresh()
        changed = self._changed(sweep)
        self.report.files, self.report.remaining = len(sweep.files), len(changed)
        self.report.unchanged = len(sweep.files) - len(changed)
        self.report.skipped += {"unreadable_files": sweep.unreadable}
        bar = _Bar(progress, sum(found.size for found in changed))
        for group in _grouped((piece for found in changed for piece in self._pieces(found)), deadline):
            self._write(group)
            bar.advance(group)
        bar.close()
        while time.monotonic() < deadline and fts.rebuild_some(self.db, self.policy):
            pass
        self.report.backlog = fts.backlog(self.db)
        return self.report

    def _changed(self, sweep: TranscriptScan) -> list[FileStat]:
        known = set(self.db.execute("SELECT key, modified, size FROM files"))
        return [found for found in sweep.files if (digest(found.path), *found[:2]) not in known]

    def _place(self, path: str) -> _Place:
        sql = "SELECT conversation, offset, line, seal, tip, branched FROM files WHERE key = ?"
        row = self.db.execute(sql, (digest(path),)).fetchone()
        return _Place(row[0], Cursor(*row[1:])) if row else _Place()

    def _pieces(self, found: FileStat) -> Iterator[_Piece]:
        try:
            with opened(found.path) as file:
                yield from self._read(file, found)
        except OSError:
            self.report.skipped["unreadable_files"] += 1
            self.report.remaining -= 1

    def _read(self, file: BinaryIO, found: FileStat) -> Iterator[_Piece]:
        place = self._place(found.path)
        after = place.cursor
        source = self._source(file, found.path)
        if isinstance(source, str):
            yield _Piece(found, after, MessageBatch(skipped=Counter([source]), cursor=after, last=True))
            return
        restart = place.conversation is None or not reader.continues(file, after)
        for batch in reader.batches(file, Cursor() if restart else after):
            texts = [self.policy.stored(turn.message.text) for turn in batch.turns]
            if restart and not texts and not batch.last:
                self.report.skipped += batch.skipped
                continue
            yield _Piece(found, after, batch, texts, source, restart)
            after, restart = batch.cursor, False

    def _source(self, file: BinaryIO, path: str) -> tuple[Header, ConversationOrigin] | str:
        """Whose conversation this is, or why it is left out."""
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

    def _write(self, group: list[_Piece]) -> None:
        with rows.transaction(self.db) as writer:
            self.forgotten.refresh()  # under the lock, so that a `forget` since the reading is obeyed
            for piece in group:
                place = self._place(piece.found.path)
                if place.cursor != piece.after:  # another process is reading the same file
                    done = place.cursor.offset >= piece.batch.cursor.offset
                    self.report.remaining -= piece.batch.last and done
                    continue
                if not (piece.source and self.forgotten.covers(*piece.source)):
                    self._record(piece, self._store(writer, piece, place))
                self.report.remaining -= piece.batch.last

    def _store(self, writer: rows.Writer, piece: _Piece, place: _Place) -> _Place:
        self.report.skipped += piece.batch.skipped
        if piece.source is None or (piece.restart and not piece.texts):
            return place  # a file that was emptied or overwritten does not take its conversation with it
        header, origin = piece.source
        turns = list(zip(piece.batch.turns, piece.texts, strict=True))
        if header.forked:
            turns = [pair for pair in turns if not self.forgotten.covers_copy(pair[0].message.fingerprint)]
        if piece.restart:
            self.report.conversations += not rows.conversations(self.db, "session = ?", header.session)
            if place.conversation:
                writer.remove(place.conversation)
            conversation = writer.begin(header, origin)
        else:
            (conversation,) = rows.conversations(self.db, "id = ?", place.conversation)
        counts = writer.append(conversation, turns)
        self.report.messages += counts.pop("messages", 0)
        self.report.skipped += counts + Counter(forgotten_messages=len(piece.texts) - len(turns))
        return _Place(conversation.id, piece.batch.cursor)

    def _record(self, piece: _Piece, place: _Place) -> None:
        seen = piece.found[:2] if piece.batch.last else (None, None)
        row = (digest(piece.found.path), *seen, place.conversation, *astuple(place.cursor))
        self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _grouped(pieces: Iterator[_Piece], deadline: float) -> Iterator[list[_Piece]]:
    """Small files share a transaction. The first piece is always taken, so that every run advances."""
    group: list[_Piece] = []
    messages = characters = 0
    for piece in pieces:
        group.append(piece)
        messages, characters = messages + len(piece.texts), characters + sum(map(len, piece.texts))
        full = messages >= reader.BATCH_MESSAGES or characters >= reader.BATCH_BYTES
        if full or not piece.batch.last or len(group) >= _TRANSACTION_FILES or time.monotonic() >= deadline:
            yield group
            if time.monotonic() >= deadline:
                return
            group, messages, characters = [], 0, 0
    if group:
        yield group
