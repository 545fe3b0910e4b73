"""Saving a correction at once, in the user's own words."""

from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.history.removed import removed_texts
from vault_memory.learning.learner import Learner
from vault_memory.learning.model.operations import Operation
from vault_memory.maintenance.purge.blocklist import was_purged
from vault_memory.search import similarity
from vault_memory.store import Store
from vault_memory.store.format.entry import Entry

_SAVED_CHARS = 1000  # the lesson comes first; what follows is usually pasted


def save(home: Home, job: Job, lesson: str) -> Entry | None:
    """Give the new entry. There is none if the lesson is already saved, or the owner removed it."""
    store = Store(home)
    store.prepare()
    learner = Learner.of(store, job)
    text = store.guard.redact(lesson[: 100 * _SAVED_CHARS])
    if len(text) > _SAVED_CHARS:
        text = text[:_SAVED_CHARS].rsplit(maxsplit=1)[0] + "…"
    if learner.is_excluded or any(similarity.repeats(text, old) for old in removed_texts(store)):
        return None
    if was_purged(home.vault(), text, None):  # its conversation does not count, since this was said just now
        return None
    written = learner.add(Operation(action="add", target="failure", category="correction", content=text))
    return written.entry if written.commit else None
