"""Saving what one conversation taught, with that conversation as its source."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.conversations.privacy import ConversationOrigin, Policy
from vault_memory.history.removed import removed_texts
from vault_memory.learning import usage
from vault_memory.learning.model.operations import Operation
from vault_memory.maintenance.purge.blocklist import was_purged
from vault_memory.memory.entries import write
from vault_memory.memory.entries.caps import CoreTierFullError
from vault_memory.memory.entries.results import Written
from vault_memory.search import similarity
from vault_memory.store import Store, projects
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Entry

_CORRECTION_CHARS = 1000  # the lesson comes first; what follows is usually pasted


@dataclass(frozen=True)
class Learner:
    store: Store
    job: Job
    caller: Caller
    project: str | None

    @classmethod
    def of(cls, store: Store, job: Job) -> Self:
        cwd = Path(job.cwd if Path(job.cwd).is_dir() else job.checkout or job.cwd)
        project = projects.named(store, job.project) if job.project else projects.at(store, cwd)
        name = project.name if project else None
        actor = f"{job.host}-{job.kind}"
        caller = Caller(actor=actor, cwd=cwd, session=job.session or None, global_only=name is None)
        # The job's project takes precedence over this process's VAULT_MEMORY_PROJECT.
        if projects.current(store, caller) != project:
            caller = Caller(actor=actor, cwd=cwd, session=caller.session, project=name)
        return cls(store, job, caller, name)

    @property
    def origin(self) -> ConversationOrigin:
        return ConversationOrigin(self.job.cwd, self.project, self.job.transcript or None)

    @property
    def is_excluded(self) -> bool:
        """A conversation that is excluded from search is not learned from either."""
        return Policy(lambda _: self.project, self.store.config.session_exclude).excludes(self.origin)

    def add(self, addition: Operation) -> Written:
        """Add an entry. Nobody is there to make room, so if the core tier is full, use the extended tier."""
        target = addition.target or "memory"
        add_to = partial(
            write.add,
            self.store,
            self.caller,
            addition.content,
            target="memory" if target == "project" and self.project is None else target,
            category=addition.category or None,
            failure_reason=addition.failure_reason if target == "failure" else None,
        )
        try:
            return add_to(tier="core")
        except CoreTierFullError:
            written = add_to(tier="extended")
        usage.record_error(
            self.store.home,
            self.job.kind,
            f"The core tier of {written.entry.target} is full, so {written.entry.id} went to the extended "
            "tier. Run `vault-memory consolidate`, or raise the cap.",
        )
        return written


def save_correction(home: Home, job: Job, lesson: str) -> Entry | None:
    """Save a correction in the user's own words. Return None if it is saved already, or was removed."""
    store = Store(home)
    store.prepare()
    learner = Learner.of(store, job)
    text = store.guard.redact(lesson[: 100 * _CORRECTION_CHARS])
    if len(text) > _CORRECTION_CHARS:
        text = text[:_CORRECTION_CHARS].rsplit(maxsplit=1)[0] + "…"
    if learner.is_excluded or any(similarity.repeats(text, old) for old in removed_texts(store)):
        return None
    if was_purged(store.vault, text, None):  # no session: a purged conversation can still teach something new
        return None
    written = learner.add(Operation(action="add", target="failure", category="correction", content=text))
    return written.entry if written.commit else None
