"""Running the queue. One worker runs at a time, across all processes."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from vault_memory.base import job_queue, records
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.base.process import BusyError, locked
from vault_memory.learning import background, proposals, usage
from vault_memory.learning.consolidation import run
from vault_memory.learning.learner import Learner
from vault_memory.learning.model import Route
from vault_memory.learning.model.client import DailyLimitError, ModelClient
from vault_memory.learning.model.operations import UnusableAnswerError
from vault_memory.learning.review import run as review
from vault_memory.maintenance import task_log
from vault_memory.store import Store
from vault_memory.store.caller import Caller

_LOCK_TIMEOUT_S = 1.0  # outlasts a process that only looks whether a worker runs
_CONSOLIDATION_CALLS = 3
_IDLE_DAYS = 180  # then a conversation's counters and bookmark go
_TRIES = 4  # with unusable answers or a missing transcript; a model that is down is waited for


def drain(home: Home, direct: Mapping[str, Route] | None = None) -> None:
    """Try each job that is due, once, unless another worker is at it. Never raises.

    `direct` gives a host's own model, by the host's name. It never sees another host's conversation.
    """
    store, tried = Store(home), list[Job]()

    def next_job() -> Job | None:
        return next((job for job in background.due(home, store.config) if job not in tried), None)

    with usage.noting_errors(home, "worker"), suppress(BusyError):
        # Looking again after the lock is released catches a job whose own worker found us still here.
        while next_job():
            with locked(background.worker_lock(home), _LOCK_TIMEOUT_S):
                store.prepare()
                records.prune(home.learning, _IDLE_DAYS)
                while job := next_job():
                    tried.append(job)
                    _attempt(store, job, direct or {})


def _attempt(store: Store, job: Job, direct: Mapping[str, Route]) -> None:
    home, config = store.home, store.config
    own = direct.get(job.host) if job.host else next(iter(direct.values()), None)
    try:
        if _run(store, job, ModelClient.find(home, config, own, job.command)):
            job_queue.settle(home, job)
    except DailyLimitError as error:
        usage.note_error(home, job.kind, str(error))
    except Exception as error:  # noqa: BLE001  (one job's trouble must not stop the others)
        task_log.failure(home, job.kind, error)
        failures = job.failures + 1
        hopeless = isinstance(error, UnusableAnswerError | FileNotFoundError) and failures >= _TRIES
        retry = replace(job, failures=failures, not_before=time.time() + usage.pause(failures))
        job_queue.settle(home, job, None if hopeless else retry)
        usage.note_error(home, job.kind, ("Gave up. " if hopeless else "") + usage.explained(error))


def _run(store: Store, job: Job, model: ModelClient | None) -> bool:
    """Tell whether the job is done with. One that was switched off while it waited is."""
    config = store.config
    if job.kind == "consolidate":
        _consolidate(store, job, model)
    elif config.correction_detection if job.kind == "correction" else config.review_enabled:
        if model is None:
            return job.kind == "correction"  # that is saved already, but a review waits for a model
        (review.word_correction if job.kind == "correction" else review.review)(Learner.of(store, job), model)
    return True


def _consolidate(store: Store, job: Job, model: ModelClient | None) -> None:
    home = store.home
    folders = (tally.folder for tally in store.read(lambda view: view.catalog.folder_counts()))
    folder = next((folder for folder in folders if folder.path == job.subject), None)
    if folder is None or any(p.title == run.title(folder) for p in proposals.waiting(store)):
        return
    with usage.editing(home) as spent:
        spent.consolidated[job.name] = time.time()
    caller = Caller(actor="consolidation", cwd=home.root, global_only=True)
    ready = spent.allows_call(store.config.llm_daily_call_limit)
    outcome = run.consolidate(store, caller, folder, model if ready else None, _CONSOLIDATION_CALLS)
    if outcome.error:
        raise outcome.error
