"""Deciding which queued jobs can run now, and starting a worker for them."""

import os
import time

from vault_memory.base import background, job_queue
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.config.hosts import TASK_VARIABLE
from vault_memory.config.settings import Config
from vault_memory.learning import usage


def due_jobs(home: Home, config: Config) -> list[Job]:
    jobs = job_queue.waiting(home)
    # Settings that cannot be read may be the ones that forbid a model call.
    if not jobs or config.unreadable or os.environ.get(TASK_VARIABLE):
        return []
    spent, now = usage.read(home), time.time()

    def is_due(job: Job) -> bool:
        if job.kind == "consolidate":  # it can find duplicates without a model
            return spent.consolidated.get(job.name, 0) + config.overflow_grace_ms / 1000 <= now
        return spent.allows_call(config.llm_daily_call_limit)

    return [job for job in jobs if job.not_before <= now and is_due(job)]


def start_worker(home: Home, config: Config, *, even_if_running: bool = False) -> bool:
    """Start a detached worker if a job is due, and return whether one was started. Never raises."""
    with usage.recording_errors(home, "worker"):
        if due_jobs(home, config):
            lock = None if even_if_running else home.worker_lock
            return background.start("learning", home.vault(), unless_locked=lock)
    return False
