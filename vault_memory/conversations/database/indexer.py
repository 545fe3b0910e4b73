"""Updates the database from transcripts, in short transactions that any process can resume."""

import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

from vault_memory.base.progress import Progress, silent
from vault_memory.conversations.database import forget, fts, positions, rebuild, rereading, writer
from vault_memory.conversations.database.positions import Position
from vault_memory.conversations.privacy import ConversationOrigin, Forgotten, Policy
from vault_memory.conversations.transcripts import reader
from vault_memory.conversations.transcripts.discovery import FileStat, TranscriptScan
from vault_memory.conversations.transcripts.formats import Header
from vault_memory.conversations.transcripts.jsonl import opened, storable
from vault_memory.conversations.transcripts.reader import Cursor, MessageBatch, Turn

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

_NEVER_STORED = {"background_runs", "forgotten_files"}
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
    outdated: int = 0  # transcripts that older rules read, and that there was no time to read again
    backlog: int = 0  # stored messages that wait for a rebuild of the index
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Chunk:
    """Part of one file, read and redacted outside the lock."""

    found: FileStat
    after: Position  # the chunk is written only if the stored position is still this one
    batch: MessageBatch
    texts: list[str] = field(default_factory=list)
    source: _Source | None = None  # None for a file that is left out
    # What happens to the conversation that the file is stored as, if there is one.
    action: Literal["extend", "correct", "replace", "keep"] = "keep"
    after_line: int = 0  # where a correction begins
    moved: dict[str, Position] = field(default_factory=dict)  # what the file was stored as at other paths


class Indexer:
    """Makes one pass over a scan of the transcripts."""

    def __init__(self, db: sqlite3.Connection, policy: Policy, forgotten: Forgotten) -> None:
        self.db, self.policy, self.forgotten = db, policy, forgotten
        self.report = IndexReport()

    def run(
        self, scan: TranscriptScan, deadline: float, progress: Progress = silent, *, everywhere: bool = True
    ) -> IndexReport:
        """Read what has changed and then what is outdated, until the deadline on `time.monotonic`.

        With `everywhere`, that includes the outdated transcripts that lie outside the scan.
        """
        self.forgotten.refresh()
        changed, outdated = positions.to_read(self.db, scan.files)
        self.report.files, self.report.unchanged = len(scan.files), len(scan.files) - len(changed)
        self.report.skipped += {"unreadable_files": scan.unreadable}
        if everywhere:
            paths = positions.outdated_paths(self.db)
            rereading.mark_subagents(self.db, paths)
            elsewhere = set(paths.values()) - {found.path for found in scan.files}
            outdated += TranscriptScan.of(map(Path, elsewhere)).files

        self.report.remaining = self._index(changed, deadline, progress, "Indexing conversations")
        self.report.outdated = len(outdated)
        # Rebuilding is quicker than reading, and until it is done some messages cannot be found.
        self._rebuild(deadline)
        if outdated and not (self.report.remaining or fts.outdated(self.db, 1)):
            self.report.outdated = self._index(outdated, deadline, progress, "Reading conversations again")
            self._rebuild(deadline)
        self.report.backlog = len(fts.outdated(self.db))
        if not (self.report.outdated or self.report.backlog):  # it rewrites the file, so once is enough
            self.report.warnings += forget.scrub_if_requested(self.db)
        return self.report

    def _index(self, files: list[FileStat], deadline: float, progress: Progress, label: str) -> int:
        """Return how many of the files there was no time for."""
        done: set[FileStat] = set()
        groups = _grouped((chunk for found in files for chunk in self._chunks(found, done)), deadline)
        for group in _with_progress(groups, sum(found.size for found in files), progress, label):
            with writer.transaction(self.db) as added:
                self.forgotten.refresh()  # under the lock, in case of a `forget` since the file was read
                done.update(chunk.found for chunk in group if self._write(chunk, added))
        return len(files) - len(done)

    def _rebuild(self, deadline: float) -> None:
        while time.monotonic() < deadline and rebuild.some(self.db, self.policy):
            pass

    def _chunks(self, found: FileStat, done: set[FileStat]) -> Iterator[_Chunk]:
        try:
            with opened(found.path) as file:
                yield from self._read(file, found)
        except OSError:
            self.report.skipped["unreadable_files"] += 1
            done.add(found)

    def _read(self, file: BinaryIO, found: FileStat) -> Iterator[_Chunk]:
        after = positions.load(self.db, found.path)
        intact = after.conversation is not None and reader.continues(file, after.stored)
        source = self._source(file, found.path)
        if isinstance(source, str):
            batch = MessageBatch(skipped=Counter([source]), last=True)
            yield _Chunk(
                found, after, batch, action="replace" if intact and source in _NEVER_STORED else "keep"
            )
            return
        moved = {} if intact and not after.is_outdated else self._moved(file, source[0])
        if after.is_outdated or moved:
            yield replace(self._read_again(file, found, after, source, intact), moved=moved)
            return
        for batch in reader.batches(file, after.current if intact else Cursor(), source[0]):
            if not intact and not batch.turns and not batch.last:
                self.report.skipped += batch.skipped
                continue
            yield _Chunk(found, after, batch, self._texts(batch), source, "extend" if intact else "replace")
            after, intact = replace(after, stored=batch.cursor, current=batch.cursor), True

    def _read_again(
        self, file: BinaryIO, found: FileStat, after: Position, source: _Source, intact: bool
    ) -> _Chunk:
        """Read all that is outdated as one chunk, so that a conversation is never left half replaced."""
        start = after.current if intact and reader.continues(file, after.current) else Cursor()
        batch = _joined(reader.batches(file, start, source[0]))
        chunk = _Chunk(found, after, batch, self._texts(batch), source, "correct", start.line)
        if intact:
            return chunk
        # A shortened file is stored beside its conversation, which has the only copy of the rest.
        return replace(chunk, action="keep" if batch.cursor.line < after.stored.line else "replace")

    def _moved(self, file: BinaryIO, header: Header) -> dict[str, Position]:
        """Return the outdated positions of transcripts that are gone, and that this file begins with."""
        paths = (row.origin.path for row in writer.conversations(self.db, "session = ?", header.session))
        gone = {path: positions.load(self.db, path) for path in paths if path and not os.path.exists(path)}  # noqa: PTH110
        return {
            path: position
            for path, position in gone.items()
            if position.is_outdated and position.stored.offset and reader.continues(file, position.stored)
        }

    def _texts(self, batch: MessageBatch) -> list[str]:
        return [self.policy.stored(turn.message.text) for turn in batch.turns]

    def _source(self, file: BinaryIO, path: str) -> _Source | str:
        """Return the conversation's header and origin, or else a key of `SKIP_REASONS`."""
        opening = reader.opening(file, path)
        if opening is None:
            return "unknown_files"
        if opening.background:
            return "background_runs"
        origin = self.policy.origin(opening.header, storable(path))
        if self.forgotten.covers(opening.header, origin):
            return "forgotten_files"
        if self.policy.excludes(origin):
            return "excluded_files"
        return opening.header, origin

    def _write(self, chunk: _Chunk, added: set[int]) -> bool:
        """Return whether the file has now been read to its end."""
        position, batch = positions.load(self.db, chunk.found.path), chunk.batch
        if (position.stored, position.current) != (chunk.after.stored, chunk.after.current):
            # Another process is reading the same file.
            return batch.last and position.current.offset >= batch.cursor.offset
        if chunk.source and self.forgotten.covers(*chunk.source):
            return batch.last
        self.report.skipped += batch.skipped
        if chunk.source is None:
            if chunk.action == "replace":
                self._remove(position)
                position = Position()
        # A conversation stays even if its file was emptied, or overwritten with something else.
        elif chunk.texts or chunk.action in ("extend", "correct"):
            conversation = self._store(chunk, chunk.source, position, added)
            position = Position(conversation, batch.cursor, batch.cursor)
        positions.save(self.db, chunk.found, position, finished=batch.last)
        return batch.last

    def _store(self, chunk: _Chunk, source: _Source, position: Position, added: set[int]) -> int:
        """Store the chunk's messages, and return the id of their conversation."""
        (header, origin), stored_as = source, position.conversation
        turns = list(zip(chunk.batch.turns, chunk.texts, strict=True))
        if header.forked:
            turns = self._not_forgotten(turns)
        self.report.conversations += not writer.conversations(self.db, "session = ?", header.session)
        for path, moved in chunk.moved.items():
            if positions.load(self.db, path) == moved:
                self._remove(moved)

        if stored_as and chunk.action == "correct":
            conversation = rereading.correct_header(self.db, stored_as, header, origin)
            new = rereading.correct_messages(self.db, conversation, chunk.after_line, turns, added)
        else:
            if chunk.action == "extend":
                (conversation,) = writer.conversations(self.db, "id = ?", stored_as)
            else:
                if chunk.action == "replace":
                    self._remove(position)
                conversation = writer.begin(self.db, header, origin)
            new = writer.append(self.db, conversation, turns, added)
            self.report.skipped += {"duplicates": len(turns) - new}
        self.report.messages += new
        self.report.skipped += {"forgotten_messages": len(chunk.texts) - len(turns)}

        if len(turns) < len(chunk.texts):
            writer.withhold_title(self.db, conversation.id)
        elif title := chunk.batch.title:
            writer.set_title(self.db, conversation.id, self.policy.stored(title.text), title.rank)
        return conversation.id

    def _not_forgotten(self, turns: list[tuple[Turn, str]]) -> list[tuple[Turn, str]]:
        """Leave out copies of forgotten messages, and the prompts that they answer.

        The rules of the time may have missed a prompt, and then its fingerprint is not listed.
        """
        kept, answer_is_forgotten = [], False
        for turn, text in reversed(turns):
            is_forgotten = self.forgotten.covers_copy(turn.message.fingerprint)
            if turn.message.role != "user":
                answer_is_forgotten = is_forgotten
            if not (is_forgotten or answer_is_forgotten):
                kept.append((turn, text))
        return kept[::-1]

    def _remove(self, position: Position) -> None:
        if position.conversation:
            writer.remove(self.db, position.conversation)
        if position.is_outdated:  # older rules may have kept something private
            fts.request_scrub(self.db)


def _joined(batches: Iterator[MessageBatch]) -> MessageBatch:
    whole = next(batches)
    for batch in batches:
        turns, skipped = whole.turns + batch.turns, whole.skipped + batch.skipped
        title = max(filter(None, (batch.title, whole.title)), key=lambda title: title.rank, default=None)
        whole = replace(batch, turns=turns, skipped=skipped, title=title)
    return whole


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


def _with_progress(
    groups: Iterator[list[_Chunk]], total: int, progress: Progress, label: str
) -> Iterator[list[_Chunk]]:
    """Show progress in hundredths of the `total` bytes, since one file may be most of the work."""
    steps = iter(progress(range(100), label))
    finished = shown = 0
    for group in groups:
        yield group
        finished += sum(chunk.found.size for chunk in group if chunk.batch.last)
        partial = 0 if group[-1].batch.last else group[-1].batch.cursor.offset
        due = 100 * (finished + partial) // max(total, 1)
        shown += len(list(islice(steps, max(due - shown, 0))))
    list(steps)
