"""Deciding which queued jobs can run now, and starting a worker for them."""

import math
import os
import time
from collections.abc import Sequence
from pathlib import Path

from vault_memory.base import background, job_queue
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.config.hosts import TASK_VARIABLE
from vault_memory.config.settings import Config
from vault_memory.learning import usage
from vault_memory.learning.model import accounts

MAX_WAIT_DAYS = 14


def due_jobs(home: Home, config: Config) -> list[Job]:
    jobs = job_queue.waiting(home)
    # Settings that cannot be read may be the ones that forbid a model call.
    if not jobs or config.unreadable or os.environ.get(TASK_VARIABLE):
        return []
    from vault_memory.learning.model import routes  # most events find the queue empty

    spent, now, limit = usage.read(home), time.time(), config.llm_daily_call_limit

    def is_due(job: Job) -> bool:
        if job.kind == "consolidate":  # it can find duplicates without a model
            return spent.consolidated.get(job.name, 0) + config.overflow_grace_ms / 1000 <= now
        if spent.calls_today >= (_extra_limit(config) if job.kind == "correction" else limit):
            return False
        found = routes.find(config, job if accounts.is_reachable(job) else None)
        if not found:  # a worker finds out the job's account, or drops a job that has waited too long
            return not (job.account or job.doubt) or is_stale(job)
        return not all(spent.is_paused(route.account) for route in found)

    return [job for job in jobs if job.not_before <= now and is_due(job)]


def spare_calls(home: Home, config: Config) -> int:
    """Return how many more reviews of short conversations may be queued today."""
    queued = sum(time.time() - job.requested < 86_400 for job in job_queue.waiting(home))
    return max(_extra_limit(config) - usage.read(home).calls_today - queued, 0)


def _extra_limit(config: Config) -> int:
    """Corrections and short conversations are many, and must leave calls for the other reviews."""
    return math.ceil(config.llm_daily_call_limit / 2)


def is_stale(job: Job) -> bool:
    return time.time() - job.requested > MAX_WAIT_DAYS * 86_400


def turn_lock(home: Home, due: Sequence[Job]) -> Path:
    """A worker of another account cannot run our job, so one for each account may wait for its turn."""
    return home.worker_turns / f"{max(due, key=lambda job: job.requested).account[:2]}.lock"


def start_worker(home: Home, config: Config, *, even_if_running: bool = False) -> bool:
    """Start a detached worker if a job is due, and return whether one was started. Never raises."""
    with usage.recording_errors(home, "worker"):
        if due := due_jobs(home, config):
            lock = None if even_if_running else turn_lock(home, due)
            return background.start("learning", home.vault(), unless_locked=lock)
    return False
