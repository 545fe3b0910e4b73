"""Reads times as a person or a model gives them, and shows stored ones in the local time zone."""

import re
from dataclasses import dataclass
from datetime import datetime, time

from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line
from vault_memory.conversations.transcripts.formats import stamp


@dataclass(frozen=True)
class Window:
    """Both ends are stored timestamps, and belong to it."""

    first: str | None = None
    last: str | None = None

    @classmethod
    def between(cls, first: str | None, last: str | None) -> "Window":
        """Bare dates cover whole local days, and a time with no zone is local."""
        window = cls(_moment(first, time.min) if first else None, _moment(last, time.max) if last else None)
        if window.first and window.last and window.first > window.last:
            raise VaultError("The time window ends before it starts. Swap its two ends.")
        return window

    def __bool__(self) -> bool:
        return bool(self.first or self.last)

    def __contains__(self, timestamp: str) -> bool:
        return (self.first or timestamp) <= timestamp <= (self.last or timestamp)


def local(timestamp: str, form: str = "%Y-%m-%d %H:%M") -> str:
    """Show a stored timestamp, which is in UTC, or empty if the host gave none."""
    try:
        return datetime.fromisoformat(timestamp).astimezone().strftime(form)
    except (ValueError, OverflowError, OSError):
        return "undated"


def _moment(text: str, time_of_day: time) -> str:
    try:
        moment = datetime.fromisoformat(text.strip())
        if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text.strip()):
            moment = datetime.combine(moment, time_of_day)
        return stamp(moment)
    except (ValueError, OverflowError, OSError):
        raise VaultError(
            f"Invalid date {one_line(text, 40)!r}. Use YYYY-MM-DD, or a time such as 2026-03-31T18:00:00Z."
        ) from None
