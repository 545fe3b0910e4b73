"""Keeping events in order, though each is recorded by a detached process of its own.

A hook takes a ticket, a file named after the time, before it answers. Its fork waits for earlier tickets.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_memory.base.paths import Home

_TIMEOUT_NS = 20 * 10**9  # after this, the process that holds a ticket is taken to be dead


def take(home: Home) -> Path:
    ticket = home.hook_tickets / str(time.time_ns())
    with suppress(OSError):  # a home that cannot be written is reported when a conversation starts
        for folder in (home.root, home.state, ticket.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ticket.touch()
    return ticket


def wait(ticket: Path, seconds: float = math.inf, *, inclusive: bool = False) -> None:
    """Wait at most so long until the earlier tickets are given up, and if `inclusive`, this one too."""
    deadline = time.monotonic() + seconds
    for other in ticket.parent.glob("[0-9]" * len(ticket.name)):
        if other.name < ticket.name or (inclusive and other == ticket):
            while other.exists() and 0 < time.time_ns() - int(other.name) < _TIMEOUT_NS:
                if time.monotonic() > deadline:
                    return
                time.sleep(0.02)
            with suppress(OSError):
                other.unlink()


@contextmanager
def in_turn(ticket: Path) -> Iterator[None]:
    """Run the block after those of earlier tickets, and then give up the ticket."""
    try:
        wait(ticket)
        yield
    finally:
        with suppress(OSError):
            ticket.unlink()
