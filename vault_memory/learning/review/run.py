"""Asking a model what a conversation taught. Additions are saved; every other change waits for a person."""

from collections.abc import Collection, Sequence
from itertools import chain

from vault_memory.conversations.transcripts import tool_use
from vault_memory.history.removed import removed_texts
from vault_memory.learning import proposals, usage
from vault_memory.learning import suggestions as changes
from vault_memory.learning.learner import Learner
from vault_memory.learning.model import prompts
from vault_memory.learning.model.client import ModelClient
from vault_memory.learning.model.operations import Operation
from vault_memory.learning.model.prompts import Prompt
from vault_memory.learning.review.excerpts import Excerpts, QuotedMessage
from vault_memory.maintenance.purge.blocklist import was_purged
from vault_memory.scanner.guard import BlockedError
from vault_memory.search import similarity
from vault_memory.search.language.analysis import words
from vault_memory.store.format.entry import Entry
from vault_memory.store.read.catalog import EVERYTHING, Scope
from vault_memory.store.read.reader import View

_RELATED = 30
_LOOKALIKES = 10
_MAX_ADDITIONS = 20
_ADDITION_CHARS = 2000


def review(learner: Learner, model: ModelClient) -> None:
    """Go through what is new in the conversation."""
    config = model.config
    prompt = Prompt.named("review", config)
    most = config.flush_recent_messages if learner.job.kind == "flush" else config.review_recent_messages
    for messages in Excerpts(learner, prompt.room * 2 // 3).unreviewed(most):
        _learn(learner, model, prompt, messages)


def word_correction(learner: Learner, model: ModelClient) -> None:
    """Have the lesson of a saved correction worded, unless the owner has removed it since."""
    prompt = Prompt.named("correction", model.config)
    for saved in learner.store.read(lambda view: view.catalog.named(learner.job.subject))[:1]:
        if messages := Excerpts(learner, prompt.room // 2).around(saved.text):
            _learn(learner, model, prompt, messages, saved)


def _learn(
    learner: Learner,
    model: ModelClient,
    prompt: Prompt,
    messages: Sequence[QuotedMessage],
    correction: Entry | None = None,
) -> None:
    store = learner.store
    values = {
        "project": prompts.line(name=learner.project).strip() if learner.project else "none",
        "messages": "".join(map(str, messages)),
        "correction": prompts.listed([correction] if correction else []),
    }
    related = store.read(lambda view: _related(view, messages, learner.project))
    room = prompt.room - sum(map(prompts.size, values.values()))
    shown = list(prompts.fitting((entry for entry in related if entry != correction), room))
    answer = model.ask(prompt.filled(memories=prompts.listed(shown), **values), model.config.llm_timeout_ms)

    offered = [operation for operation in answer.operations if operation.action == "add"]
    skipped = answer.skipped + ["too many additions"] * len(offered[_MAX_ADDITIONS:])
    removed = removed_texts(store) if offered else ()
    for addition in _not_copied(learner, offered[:_MAX_ADDITIONS], messages, prompt):
        if _is_news(learner, addition.content, messages, removed, correction):
            skipped += _add(learner, addition)

    others = [operation for operation in answer.operations if operation.action != "add"]
    changeable = [*shown, correction] if correction else shown
    suggestions, unmatched = changes.suggested(others, changeable, store.guard)
    proposals.propose(
        store, learner.caller, f"Update after a conversation in {learner.job.host}", suggestions
    )
    usage.note_skipped(store.home, learner.job.kind, skipped + unmatched)


def _related(view: View, messages: Sequence[QuotedMessage], project: str | None) -> list[Entry]:
    """What the conversation touches on, then the core tier. Other projects' memories stay out."""
    about = view.related("\n".join(said.text for said in messages), Scope(projects=(None, project)), _RELATED)
    core = view.catalog.entries(Scope(projects=(None, project), tier="core"))
    return list(dict.fromkeys([*about, *reversed(core)]))


def _not_copied(
    learner: Learner, additions: Sequence[Operation], messages: Sequence[QuotedMessage], prompt: Prompt
) -> list[Operation]:
    """Leave out what comes from a tool's output or from our own prompt, unless the user said it too."""
    texts = {addition.content for addition in additions}
    texts -= similarity.copied(texts, (said.text for said in messages if said.role == "user"))
    copies = similarity.copied(texts, chain([prompt.instructions], tool_use.outputs(learner.job.transcript)))
    return [addition for addition in additions if addition.content not in copies]


def _is_news(
    learner: Learner,
    text: str,
    messages: Sequence[QuotedMessage],
    removed: Collection[str],
    correction: Entry | None,
) -> bool:
    def words_of(*roles: str) -> set[str]:
        return {word for said in messages if said.role in roles for word in words(said.text)}

    spoken, by_user = words_of("user", "assistant"), words_of("user")
    # Search recalls from every project, but the user may well say here what also holds there.
    known = [
        entry.text
        for entry in learner.store.read(lambda view: view.related(text, EVERYTHING, _LOOKALIKES))
        if entry != correction
        and (entry.project in (None, learner.project) or not similarity.is_mostly_from(text, by_user))
    ]
    if any(similarity.resembles(text, other) for other in removed):
        return False
    if was_purged(learner.store.vault, text, learner.caller.session):
        return False
    return not any(similarity.rewords(text, other, spoken) for other in chain(known, removed))


def _add(learner: Learner, addition: Operation) -> list[str]:
    """Give the reason if the text is unfit. Any other trouble fails the job, which is tried again."""
    if len(addition.content + addition.failure_reason) > _ADDITION_CHARS or not words(addition.content):
        return ["too long for a memory, or without words"]
    try:
        learner.add(addition)
    except BlockedError as error:
        return [f"matched the rule {error.rule}"]
    return []
