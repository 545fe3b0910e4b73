"""Finishing a hook's work in a process that the host neither waits for nor ends.

Forking costs a millisecond, and keeps the prompt in memory, where a queue would put it on disk.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from vault_memory.base.paths import Home

_TIMEOUT_NS = 20 * 10**9  # then an earlier hook's process counts as dead


def run(home: Home, in_order: Callable[[], None], then: Callable[[], None]) -> None:
    """Run `in_order` once earlier hooks have run theirs, and `then` after it. Without fork, do it now."""
    ticket = _take_ticket(home)

    def work() -> None:
        try:
            _wait_for_turn(ticket)
            in_order()
        finally:
            with suppress(OSError):
                ticket.unlink()
        then()

    if not hasattr(os, "fork"):
        work()
    elif child := os.fork():
        os.waitpid(child, 0)  # only until the work has left the host's process group
    else:
        try:
            os.setsid()
            _let_go()
            if not os.fork():
                work()
        finally:
            os._exit(0)


def _take_ticket(home: Home) -> Path:
    ticket = home.hook_tickets / str(time.time_ns())
    with suppress(OSError):  # a home that cannot be written is reported when a conversation starts
        for folder in (home.root, home.state, ticket.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ticket.touch()
    return ticket


def _wait_for_turn(ticket: Path) -> None:
    for other in ticket.parent.glob("[0-9]" * len(ticket.name)):
        if other.name < ticket.name:
            while other.exists() and 0 < time.time_ns() - int(other.name) < _TIMEOUT_NS:
                time.sleep(0.02)
            other.unlink(missing_ok=True)


def _let_go() -> None:
    """The host reads until every copy of its pipes is closed."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    os.closerange(3, 1024)
    os.chdir(os.sep)
