"""The parts of a conversation that a model is shown, and the bookmark of how far it has read."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from vault_memory.base import records
from vault_memory.base.text import canonical
from vault_memory.conversations.privacy import MESSAGE_CHARS, Forgotten
from vault_memory.conversations.transcripts import jsonl, reader
from vault_memory.conversations.transcripts.reader import Cursor, Turn
from vault_memory.learning.learner import Learner
from vault_memory.learning.model import prompts

_MESSAGE_BYTES = 2000
_MESSAGES_BEFORE_CORRECTION = 4


@dataclass(frozen=True)
class QuotedMessage:
    role: str
    text: str  # redacted and shortened
    line: int

    def __str__(self) -> str:
        return prompts.json_line(role=self.role, text=self.text)


@dataclass(frozen=True)
class _Bookmark:
    reviewed: int = 0  # the line of the last message that a model has dealt with
    offset: int = 0  # with `seal`, tells a transcript that grew from one that was rewritten
    seal: str = ""  # the cursor's checksum; bookmarks on disk use this name


class Excerpts:
    """Reads one job's transcript in pieces of up to `max_bytes`."""

    def __init__(self, learner: Learner, max_bytes: int) -> None:
        self._learner, self._max_bytes = learner, max_bytes
        self._guard = learner.store.guard
        self._forgotten = Forgotten(learner.store.home.forgotten)
        self._forgotten.refresh()
        name = records.name_for(learner.job.host, learner.job.session)
        self._bookmark_path = learner.store.home.bookmarks / name

    def unreviewed(self, limit: int) -> Iterator[list[QuotedMessage]]:
        """Yield the new messages, or the last `limit` of them, in pieces that fit.

        The bookmark moves past a piece only when the next is asked for, so a failure loses no message.
        """
        with jsonl.opened(self._learner.job.transcript) as file:
            if self._is_private(file):
                return
            bookmark = records.load(self._bookmark_path, _Bookmark)
            read_before = Cursor(offset=bookmark.offset, checksum=bookmark.seal.encode("latin-1", "replace"))
            reviewed = bookmark.reviewed if reader.continues(file, read_before) else 0
            end, turns = Cursor(), list[Turn]()
            for batch in reader.batches(file, Cursor()):
                end = batch.cursor
                turns += (turn for turn in batch.turns if (turn.line or 0) > reviewed)

        # Without a message from the user, there is only injected text and the agent's response to it.
        if any(turn.message.role == "user" for turn in turns):
            for piece in self._pieces(turns[-limit:]):
                yield piece
                bookmark = _Bookmark(piece[-1].line, end.offset, end.checksum.decode("latin-1"))
                records.save(self._bookmark_path, bookmark)

    def around(self, correction: str) -> list[QuotedMessage]:
        """Return a correction with the messages before it and the answer to it, as far as they fit."""
        recent: deque[Turn] = deque(maxlen=_MESSAGES_BEFORE_CORRECTION + 1)
        found: list[Turn] = []
        opening = canonical(correction.partition("[REDACTED")[0])[:80]
        with jsonl.opened(self._learner.job.transcript) as file:
            if self._is_private(file):
                return []
            for turn in (turn for batch in reader.batches(file, Cursor()) for turn in batch.turns):
                recent.append(turn)
                if turn.message.role == "user" and opening in canonical(turn.message.text):
                    found = list(recent)
                elif found and found[-1].message.role == "user":
                    found.append(turn)
        return next(self._pieces(reversed(found or recent)), [])[::-1]

    def _is_private(self, file: BinaryIO) -> bool:
        """Tell whether the whole conversation must be kept from the model."""
        opening = reader.opening(file, self._learner.job.transcript)
        if opening is None or opening.background or self._learner.is_excluded:
            return True
        return self._forgotten.covers(opening.header, self._learner.origin)

    def _pieces(self, turns: Iterable[Turn]) -> Iterator[list[QuotedMessage]]:
        shown = (turn for turn in turns if not self._forgotten.covers_copy(turn.message.fingerprint))
        return prompts.batched(map(self._quote, shown), self._max_bytes, lambda one: prompts.size(str(one)))

    def _quote(self, turn: Turn) -> QuotedMessage:
        """Keep both ends of a long message. Redaction comes first: half a secret might not be recognised."""
        data = self._guard.redact(turn.message.text[: 2 * MESSAGE_CHARS])[:MESSAGE_CHARS].encode()
        half = min(_MESSAGE_BYTES, self._max_bytes // 2) // 2
        if len(data) > 2 * half:
            data = data[:half] + b" [...] " + data[-half:]
        return QuotedMessage(turn.message.role, data.decode(errors="ignore"), turn.line or 0)
