"""Reading one transcript, in batches that resume where the last reading stopped."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from vault_memory.conversations.transcripts import formats, jsonl
from vault_memory.conversations.transcripts.formats import Header, Message, header_in, message_in
from vault_memory.conversations.transcripts.hosts import reader_for
from vault_memory.conversations.transcripts.noise import is_background_task

BATCH_BYTES = 2 << 20
BATCH_MESSAGES = 2500

_OPENING_LINES = 1000
_CHECKSUM_BYTES = 256 << 10
_COUNTED_BYTES = 2 << 20  # keeps a hook quick when a long conversation is resumed


@dataclass(frozen=True)
class Cursor:
    """Where reading stopped: always at the end of a complete line."""

    offset: int = 0
    line: int = 0
    checksum: bytes = b""  # tells a file that grew from one that was rewritten
    tip: str = ""  # the id of the last record, in a transcript that has branches
    branched: bool = False  # the host has gone back to an earlier record since the last message


class Turn(NamedTuple):
    message: Message
    line: int | None
    branched: bool = False  # it does not follow from the message before it


@dataclass
class MessageBatch:
    turns: list[Turn] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    cursor: Cursor = field(default_factory=Cursor)
    last: bool = False


class Opening(NamedTuple):
    header: Header
    background: bool


def opening(file: BinaryIO, path: str) -> Opening | None:
    """Read a transcript's header and first message. Return None if no reader knows its format."""
    file.seek(0)
    header, background = None, False
    for line in islice(jsonl.lines(file), _OPENING_LINES):
        header = header or header_in(line.record)
        if message := message_in(line.record):
            background = message.role == "user" and is_background_task(message.text)
            break
    if header is None:
        return None
    session = header.session or jsonl.storable(Path(path).name.partition(".json")[0].rpartition("_")[2])
    return Opening(replace(header, session=session), background)


def continues(file: BinaryIO, cursor: Cursor) -> bool:
    """Tell whether the file still begins with what was read up to the cursor."""
    return cursor.checksum == _checksum(file, cursor.offset)


def batches(file: BinaryIO, cursor: Cursor) -> Iterator[MessageBatch]:
    """Yield the rest of the file in batches that are small enough to keep memory flat."""
    while not (batch := _batch(file, cursor)).last:
        yield batch
        cursor = batch.cursor
    yield batch


def count_tool_calls(transcript: str, offset: int) -> tuple[int, int]:
    """Return the number of tool calls after `offset`, and the offset to continue from."""
    count = 0
    with suppress(OSError), Path(transcript).open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        offset = file.seek(max(min(offset, size), size - _COUNTED_BYTES))
        for line in jsonl.lines(file):
            if line.complete:
                count += formats.count_tool_calls(line.record)
                offset = file.tell()
    return count, offset


def tool_outputs(transcript: str) -> Iterator[str]:
    with suppress(OSError), jsonl.opened(transcript) as file:
        for line in jsonl.lines(file):
            yield from formats.tool_outputs_in(line.record)


def _batch(file: BinaryIO, start: Cursor) -> MessageBatch:
    batch = MessageBatch(last=True)
    offset, number, tip, branched = start.offset, start.line, start.tip, start.branched
    file.seek(offset)
    for record, fault, complete in jsonl.lines(file):
        parent, record_id = reader_for(record).tree_position(record) or ("", tip)
        leaves_branch = branched or bool(parent and tip and parent != tip)
        if message := message_in(record):
            batch.turns.append(Turn(message, number + 1, leaves_branch))
        if not complete:
            break
        if not message and (record or fault):
            batch.skipped[fault or "other_records"] += 1
        offset, number, tip = file.tell(), number + 1, record_id
        branched = leaves_branch and not message
        if offset - start.offset >= BATCH_BYTES or len(batch.turns) >= BATCH_MESSAGES:
            batch.last = False
            break
    batch.cursor = Cursor(offset, number, _checksum(file, offset), tip, branched)
    return batch


def _checksum(file: BinaryIO, offset: int) -> bytes:
    """Hash the first and the last bytes before `offset`."""
    size = min(offset, _CHECKSUM_BYTES)
    digest = hashlib.sha256()
    for start in (0, offset - size):
        file.seek(start)
        digest.update(file.read(size))
    return digest.digest()[:8]
