"""The time range of a search, and stored timestamps in the local time zone."""

from dataclasses import dataclass
from datetime import datetime

from vault_memory.base import dates
from vault_memory.base.errors import VaultError
from vault_memory.conversations.database.schema import stored_time


@dataclass(frozen=True)
class Window:
    """An inclusive range. Both ends are timestamps in the stored form, which sorts as text."""

    first: str = ""
    last: str = "~"  # sorts after every timestamp

    @classmethod
    def between(cls, first: str | None, last: str | None) -> "Window":
        """Return the range between two typed dates, either of which may be missing."""
        start = stored_time(dates.start_of(first)) if first else cls.first
        end = stored_time(dates.end_of(last)) if last else cls.last
        if start > end:
            raise VaultError("The time window ends before it starts. Swap its two ends.")
        return cls(start, end)

    def __bool__(self) -> bool:
        return self != Window()

    def __contains__(self, timestamp: str) -> bool:
        return self.first <= timestamp <= self.last


def local_time(timestamp: str, form: str = "%Y-%m-%d %H:%M") -> str:
    """Format a stored timestamp, which is in UTC, or is empty if the host gave none."""
    try:
        return datetime.fromisoformat(timestamp).astimezone().strftime(form)
    except (ValueError, OverflowError, OSError):
        return "undated"
