"""Telling whether queued work can run, and starting a worker for it. Hooks import this, so it is light."""

import os
import time
from pathlib import Path

from vault_memory.base import background, job_queue
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.base.process import BusyError, locked
from vault_memory.config import Config
from vault_memory.learning import usage
from vault_memory.learning.model import TASK_VARIABLE


def due(home: Home, config: Config) -> list[Job]:
    """The jobs that need not wait any longer."""
    jobs = job_queue.waiting(home)
    # Settings that cannot be read may be the ones that forbid a model call.
    if not jobs or config.unreadable or os.environ.get(TASK_VARIABLE):
        return []
    spent, now = usage.read(home), time.time()

    def is_due(job: Job) -> bool:
        if job.kind == "consolidate":  # it has something to propose without a model
            return spent.consolidated.get(job.name, 0) + config.overflow_grace_ms / 1000 <= now
        return spent.allows_call(config.llm_daily_call_limit)

    return [job for job in jobs if job.not_before <= now and is_due(job)]


def start(home: Home, config: Config) -> bool:
    """Start a detached worker if there is work for one, and return at once. Never raises."""
    with usage.noting_errors(home, "worker"):
        if due(home, config):
            return background.start("learning", home.vault(), unless_locked=home.worker_lock)
    return False


def worker_lock(home: Home) -> Path:
    return home.worker_lock


def is_running(home: Home) -> bool:
    try:
        with locked(worker_lock(home), 0):
            return False
    except BusyError:
        return True
