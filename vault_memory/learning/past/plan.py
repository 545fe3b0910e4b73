"""Deciding, before any model is called, how each past conversation will be read."""

import os
from dataclasses import dataclass
from pathlib import Path

from vault_memory.base.job_queue import Job
from vault_memory.conversations.database.listing import ConversationSummary
from vault_memory.learning.learner import Learner
from vault_memory.learning.model.client import ModelClient
from vault_memory.learning.past import rules
from vault_memory.learning.review.run import count_calls
from vault_memory.store import Store


@dataclass(frozen=True)
class Reading:
    """The work that is left on one conversation. Without a model, it is searched for rules."""

    learner: Learner
    model: ModelClient | None = None
    calls: int = 0
    destination: str = ""  # where the model is
    reason: str = ""  # why no model reads it


def reading_of(store: Store, conversation: ConversationSummary, *, use_model: bool) -> Reading | None:
    """Return None if nothing in the conversation is left to read."""
    learner = Learner.of(store, _job(store, conversation), "learn")
    if not learner.job.transcript:
        reason = "the transcript is gone"
    elif not use_model:
        reason = "--no-model was given"
    elif model := ModelClient.find(store.home, store.config):
        calls = count_calls(learner, model.config)
        return Reading(learner, model, calls, "your model") if calls else None
    else:
        reason = "no model is set up"
    return Reading(learner, reason=reason) if rules.unsearched(learner) else None


def _job(store: Store, conversation: ConversationSummary) -> Job:
    path, cwd = conversation.path or "", conversation.cwd
    return Job(
        kind="review",
        host=conversation.host,
        session=conversation.session,
        cwd=cwd or str(store.vault.root),  # which belongs to no project
        project="" if Path(cwd).is_dir() else conversation.project or "",
        transcript=path if os.access(path, os.R_OK) else "",
    )
