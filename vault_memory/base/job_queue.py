"""Work that waits on disk for a background run. A job says where to look, and holds no conversation."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from vault_memory.base import records
from vault_memory.base.paths import Home
from vault_memory.base.process import BusyError


@dataclass(frozen=True, kw_only=True)
class Job:
    kind: Literal["review", "flush", "correction", "consolidate", ""] = ""
    subject: str = ""  # a consolidation's folder, or the id of a correction's entry

    host: str = ""
    session: str = ""
    cwd: str = ""
    checkout: str = ""  # stands in for a `cwd` that is gone by then, as worktrees often are
    project: str = ""  # overrides the one that `cwd` gives
    transcript: str = ""
    command: list[str] = field(default_factory=list)  # the host's print mode

    requested: float = field(default_factory=time.time)
    failures: int = 0
    not_before: float = 0.0

    @property
    def name(self) -> str:
        """Jobs that would do the same work share a name, as a conversation's review and flush do."""
        return records.name_for(self.host, self.session, self.subject)


def request(home: Home, job: Job) -> None:
    """Queue a job, in place of any that waits under its name."""
    path = _path(home, job)
    with records.guarded(path):
        records.save(path, job)


def request_consolidation(home: Home, folder: str) -> None:
    """Note that a folder's core tier overflowed."""
    with suppress(OSError, BusyError):  # the write that asks has succeeded, and the next overflow asks again
        request(home, Job(kind="consolidate", subject=folder))


def waiting(home: Home) -> list[Job]:
    """The jobs in the order to try them. One that keeps failing goes last, and holds up no other."""
    found = ((path, records.load(path, Job)) for path in _folder(home).glob("*.json"))
    jobs = [job for path, job in found if job.kind and job.name == path.name]
    return sorted(jobs, key=lambda job: (job.failures, job.requested))


def settle(home: Home, job: Job, retry: Job | None = None) -> None:
    """Take a job off the queue, or leave `retry` in its place. A request made meanwhile stays."""
    path = _path(home, job)
    with records.guarded(path):
        if records.load(path, Job) != job:
            return
        if retry:
            records.save(path, retry)
        else:
            path.unlink()


def _folder(home: Home) -> Path:
    return home.queue


def _path(home: Home, job: Job) -> Path:
    return _folder(home) / job.name
