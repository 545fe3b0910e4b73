"""What every operation that may commit reports."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class WriteResult:
    commit: str | None  # None when there was nothing to change
    warnings: tuple[str, ...] = ()
