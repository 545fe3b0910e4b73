"""The time range of a search, and stored timestamps in the local time zone."""

from dataclasses import dataclass
from datetime import datetime

from vault_memory.base import dates
from vault_memory.base.errors import VaultError
from vault_memory.conversations.database.schema import stored_time


@dataclass(frozen=True)
class Window:
    """An inclusive range. Both ends are timestamps in the stored form, which sorts as text."""

    first: str | None = None
    last: str | None = None

    @classmethod
    def between(cls, first: str | None, last: str | None) -> "Window":
        """Return the range between two typed dates, either of which may be missing."""
        window = cls(
            stored_time(dates.start_of(first)) if first else None,
            stored_time(dates.end_of(last)) if last else None,
        )
        if window.first and window.last and window.first > window.last:
            raise VaultError("The time window ends before it starts. Swap its two ends.")
        return window

    def __bool__(self) -> bool:
        return bool(self.first or self.last)

    def __contains__(self, timestamp: str) -> bool:
        return (self.first or timestamp) <= timestamp <= (self.last or timestamp)


def local_time(timestamp: str, form: str = "%Y-%m-%d %H:%M") -> str:
    """Format a stored timestamp, which is in UTC, or is empty if the host gave none."""
    try:
        return datetime.fromisoformat(timestamp).astimezone().strftime(form)
    except (ValueError, OverflowError, OSError):
        return "undated"
