"""The log of background work: when each task started and ended, and where it failed.

It must hold no secret, prompt or entry text, and an error may quote any of them. So a failure is logged
as types and places in the code, with only the redacted opening words of one of our own messages.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from traceback import walk_tb

from vault_memory.base import files
from vault_memory.base.dates import now, timestamp
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.base.process import BusyError
from vault_memory.base.text import one_line
from vault_memory.scanner import redact

_MAX_BYTES = 256_000  # then the log becomes `Home.old_log`, and a new one begins
_MAX_CAUSES = 3
_MAX_FRAMES = 4
# Quoted text or another program's output may follow a quotation mark, a colon or the first sentence.
_OPENING_END = r"""["“`\n]|(?<!\w)'|[.:]\s"""


@contextmanager
def logged(home: Home, task: str) -> Iterator[None]:
    """Log the start, the duration and any failure of the block. A failure is raised again."""
    _write(home, task, "started")
    started, outcome = time.monotonic(), "interrupted"
    try:
        yield
        outcome = "finished"
    except BusyError:
        outcome = "found its lock held and stopped"
        raise
    except Exception as error:
        outcome = "stopped"
        failure(home, task, error)
        raise
    finally:
        _write(home, task, f"{outcome} after {time.monotonic() - started:.2f} s")


def failure(home: Home, task: str, error: BaseException) -> None:
    """Log an error, with its causes. Call this for one that is caught inside a `logged` block."""
    chain = [error]
    while (cause := chain[-1].__cause__) and len(chain) < _MAX_CAUSES:
        chain.append(cause)
    _write(home, task, "failed: " + "; caused by ".join(map(_describe, chain)))


def clear(home: Home) -> None:
    """Delete the log. A message in it may name a project or a file that is being purged."""
    for path in (home.log, home.old_log):
        files.remove(path)


def _describe(error: BaseException) -> str:
    summary = type(error).__name__
    if isinstance(error, VaultError):
        summary += f" ({one_line(re.split(_OPENING_END, redact(str(error)[:10_000]))[0], 200)})"
    elif isinstance(error, OSError) and error.errno:
        summary += f" ({os.strerror(error.errno)})"
    places = [
        f"{'/'.join(Path(frame.f_code.co_filename).parts[-2:])}:{line} {frame.f_code.co_name}"
        for frame, line in walk_tb(error.__traceback__)
    ]
    return f"{summary} at {' < '.join(places[::-1][:_MAX_FRAMES]) or 'no known place'}"


def _write(home: Home, task: str, event: str) -> None:
    """Append one line in one write, so that processes need no lock. Work goes on if that fails."""
    with suppress(OSError):
        home.log.parent.mkdir(mode=0o700, exist_ok=True)
        with open(home.log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            log.write(f"{timestamp(now(), fixed_width=True)} [{os.getpid()}] {task} {event}\n".encode())
            is_full = log.tell() > _MAX_BYTES
        if is_full:
            files.rename(home.log, home.old_log)
