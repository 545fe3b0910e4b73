"""Running the queue. One worker runs at a time, across all processes."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from vault_memory.base import job_queue, records, task_log
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.base.process import BusyError, locked
from vault_memory.learning import proposals, schedule, usage
from vault_memory.learning.consolidation.run import consolidate, title
from vault_memory.learning.learner import Learner
from vault_memory.learning.model import Route
from vault_memory.learning.model.client import DailyLimitError, ModelClient
from vault_memory.learning.model.operations import UnusableAnswerError
from vault_memory.learning.review.run import review_conversation
from vault_memory.store import Store
from vault_memory.store.caller import Caller

_LOCK_TIMEOUT_S = 1.0  # longer than a process holds the lock to test whether a worker is running
_CONSOLIDATION_CALLS = 3
_IDLE_DAYS = 180  # after this, a conversation's counters and bookmark are deleted
_MAX_ATTEMPTS = 4  # for unusable answers or a missing transcript; a model that is down is retried for ever


def drain(home: Home, direct: Mapping[str, Route] | None = None) -> None:
    """Try each job that is due, once, unless another worker is running. Never raises.

    `direct` has the hosts' own models, by the host's name. Each sees no other host's conversations.
    """
    store, tried = Store(home), list[Job]()

    def next_job() -> Job | None:
        return next((job for job in schedule.due_jobs(home, store.config) if job not in tried), None)

    with usage.recording_errors(home, "worker"), suppress(BusyError):
        # Check again after releasing the lock: a job that was queued while we held it started no worker.
        while next_job():
            with locked(home.worker_lock, _LOCK_TIMEOUT_S):
                store.prepare()
                records.prune(home.learning, _IDLE_DAYS)
                while job := next_job():
                    tried.append(job)
                    _attempt(store, job, direct or {})


def _attempt(store: Store, job: Job, direct: Mapping[str, Route]) -> None:
    home, config = store.home, store.config
    host_model = direct.get(job.host) if job.host else next(iter(direct.values()), None)
    try:
        store = Store(home, name=job.vault) if job.vault else store
        if _run(store, job, ModelClient.find(home, config, host_model, job.command)):
            job_queue.settle(home, job)
    except DailyLimitError as error:
        usage.record_error(home, job.kind, str(error))
    except Exception as error:  # noqa: BLE001  (one job's failure must not stop the others)
        task_log.failure(home, job.kind, error)
        failures = job.failures + 1
        gives_up = isinstance(error, UnusableAnswerError | FileNotFoundError) and failures >= _MAX_ATTEMPTS
        retry = replace(job, failures=failures, not_before=time.time() + usage.retry_delay(failures))
        job_queue.settle(home, job, None if gives_up else retry)
        usage.record_error(home, job.kind, ("Gave up. " if gives_up else "") + usage.describe_error(error))


def _run(store: Store, job: Job, model: ModelClient | None) -> bool:
    """Run a job, and return whether it can leave the queue. A job whose feature is switched off can."""
    config = store.config
    if job.kind == "consolidate":
        _consolidate(store, job, model)
    elif job.kind == "correction":
        if config.correction_detection and model:
            review_conversation(Learner.of(store, job), model)
    elif config.review_enabled:
        if model is None:
            return False
        review_conversation(Learner.of(store, job), model)
    return True


def _consolidate(store: Store, job: Job, model: ModelClient | None) -> None:
    home = store.home
    folders = (counts.folder for counts in store.read(lambda view: view.catalog.folder_counts()))
    folder = next((folder for folder in folders if folder.path == job.subject), None)
    if folder is None or any(p.title == title(folder) for p in proposals.waiting(store)):
        return
    with usage.editing(home) as spent:
        spent.consolidated[job.name] = time.time()
    caller = Caller(actor="consolidation", cwd=home.root, global_only=True)
    ready = spent.allows_call(store.config.llm_daily_call_limit)
    outcome = consolidate(store, caller, folder, model if ready else None, _CONSOLIDATION_CALLS)
    if outcome.error:
        raise outcome.error
