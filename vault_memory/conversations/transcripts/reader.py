"""Reads one transcript in batches, from wherever the last reading stopped."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from vault_memory.conversations.transcripts import jsonl
from vault_memory.conversations.transcripts.formats import Header, Message, header_in, message_in
from vault_memory.conversations.transcripts.noise import is_background_task

BATCH_BYTES = 2 << 20
BATCH_MESSAGES = 2500

_OPENING_LINES = 1000
_SEAL_BYTES = 256 << 10


@dataclass(frozen=True)
class Cursor:
    """Where reading stopped: always at the end of a complete line."""

    offset: int = 0
    line: int = 0
    seal: bytes = b""  # tells a file that grew from one that was rewritten
    tip: str = ""  # the id of the last Pi entry
    branched: bool = False  # Pi has gone back to an earlier entry since the last message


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
    """Say whose conversation a file holds; None when it is no transcript that we know."""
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
    """Whether the file still begins with what was read up to the cursor."""
    return cursor.seal == _seal(file, cursor.offset)


def batches(file: BinaryIO, cursor: Cursor) -> Iterator[MessageBatch]:
    """The rest of the file, in pieces small enough to keep memory flat."""
    while True:
        batch = _batch(file, cursor)
        yield batch
        if batch.last:
            return
        cursor = batch.cursor


def _batch(file: BinaryIO, start: Cursor) -> MessageBatch:
    batch = MessageBatch(last=True)
    offset, number, tip, branched = start.offset, start.line, start.tip, start.branched
    file.seek(offset)
    for record, fault, complete in jsonl.lines(file):
        parent = jsonl.string(record, "parentId")
        leaves_branch = branched or bool(parent and tip and parent != tip)
        if message := message_in(record):
            batch.turns.append(Turn(message, number + 1, leaves_branch))
        if not complete:
            break
        if not message and (record or fault):
            batch.skipped[fault or "other_records"] += 1
        offset, number = file.tell(), number + 1
        tip = jsonl.string(record, "id") if "parentId" in record else tip
        branched = leaves_branch and not message
        if offset - start.offset >= BATCH_BYTES or len(batch.turns) >= BATCH_MESSAGES:
            batch.last = False
            break
    batch.cursor = Cursor(offset, number, _seal(file, offset), tip, branched)
    return batch


def _seal(file: BinaryIO, offset: int) -> bytes:
    """A hash of both ends of what was read."""
    size = min(offset, _SEAL_BYTES)
    digest = hashlib.sha256()
    for start in (0, offset - size):
        file.seek(start)
        digest.update(file.read(size))
    return digest.digest()[:8]
