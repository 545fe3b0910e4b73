"""What learning has spent and what last went wrong, shared by every process of a home."""

import time
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field

from vault_memory.base import records
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.base.text import one_line, plural

_FIRST_PAUSE = 60.0
_LONGEST_PAUSE = 3600.0


@dataclass
class LearningUsage:
    day: str = ""
    calls_that_day: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    failures: int = 0  # calls in a row that got no answer
    paused_until: float = 0.0
    error: str = ""
    error_kind: str = ""
    error_time: float = 0.0
    consolidated: dict[str, float] = field(default_factory=dict)  # when, by the job's name

    @property
    def calls_today(self) -> int:
        return self.calls_that_day if self.day == _today() else 0

    def allows_call(self, daily_limit: int) -> bool:
        return self.paused_until <= time.time() and self.calls_today < daily_limit

    def count_call(self) -> None:
        self.calls_that_day, self.day = self.calls_today + 1, _today()
        self.calls += 1

    def back_off(self, at_least: float) -> None:
        self.failures += 1
        self.paused_until = time.time() + max(pause(self.failures), min(at_least, _LONGEST_PAUSE))


def pause(failures: int) -> float:
    """Seconds to wait after so many failures in a row."""
    return min(_FIRST_PAUSE * 2.0 ** min(failures - 1, 20), _LONGEST_PAUSE)


def read(home: Home) -> LearningUsage:
    return records.load(home.learning_usage, LearningUsage)


def editing(home: Home) -> AbstractContextManager[LearningUsage]:
    return records.editing(home.learning_usage, LearningUsage)


def note_error(home: Home, kind: str, message: str) -> None:
    """Keep an error for `status`."""
    message = presentable(message)
    with suppress(OSError, VaultError), editing(home) as ledger:  # there is nowhere else to tell
        ledger.error, ledger.error_kind, ledger.error_time = message, kind, time.time()


def presentable(message: str) -> str:
    """An error may quote a server or a command, and so hold anything."""
    from vault_memory.scanner import redact

    return one_line(redact(message[:10_000]), 400)


def note_skipped(home: Home, kind: str, reasons: Collection[str]) -> None:
    if reasons:
        note_error(home, kind, skipped(reasons))


def skipped(reasons: Collection[str]) -> str:
    return f"Skipped {plural(len(reasons), 'operation')} of the model's: {'; '.join(dict.fromkeys(reasons))}."


@contextmanager
def noting_errors(home: Home, kind: str) -> Iterator[None]:
    """Let nothing that goes wrong reach the conversation."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        from vault_memory.maintenance import task_log

        task_log.failure(home, kind, error)
        note_error(home, kind, explained(error))


def explained(error: Exception) -> str:
    return str(error if isinstance(error, VaultError | OSError) else VaultError.unexpected(error))


def _today() -> str:
    return time.strftime("%Y-%m-%d")
