"""Asking a model what a conversation taught. Additions are saved; every other change waits for a person."""

from collections.abc import Collection, Sequence
from itertools import chain

from vault_memory.conversations.transcripts import reader
from vault_memory.history.removed import removed_texts
from vault_memory.learning import proposals, usage
from vault_memory.learning.learner import Learner
from vault_memory.learning.model import prompts
from vault_memory.learning.model.client import ModelClient
from vault_memory.learning.model.operations import Operation
from vault_memory.learning.model.prompts import Prompt
from vault_memory.learning.review.excerpts import Excerpts, QuotedMessage
from vault_memory.learning.suggestions import to_suggestions
from vault_memory.maintenance.purge.blocklist import was_purged
from vault_memory.scanner.guard import BlockedError
from vault_memory.search import similarity
from vault_memory.search.language.analysis import words
from vault_memory.store.format.entry import Entry
from vault_memory.store.read.catalog import EVERYTHING, Scope
from vault_memory.store.read.reader import View

_MAX_RELATED = 30
_MAX_SIMILAR = 10
_MAX_ADDITIONS = 20
_ADDITION_CHARS = 2000


def review_conversation(learner: Learner, model: ModelClient) -> None:
    """Review the messages that are new since the last background review."""
    config = model.config
    prompt = Prompt.named("review", config)
    limit = config.flush_recent_messages if learner.job.kind == "flush" else config.review_recent_messages
    for messages in Excerpts(learner, prompt.free_bytes * 2 // 3).unreviewed(limit):
        _learn(learner, model, prompt, messages)


def reword_correction(learner: Learner, model: ModelClient) -> None:
    """Ask the model to state the lesson of a saved correction, unless its entry has been removed."""
    prompt = Prompt.named("correction", model.config)
    for saved in learner.store.read(lambda view: view.catalog.named(learner.job.subject))[:1]:
        if messages := Excerpts(learner, prompt.free_bytes // 2).around(saved.text):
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
        "project": prompts.json_line(name=learner.project).strip() if learner.project else "none",
        "messages": "".join(map(str, messages)),
        "correction": prompts.entry_lines([correction] if correction else []),
    }
    related = store.read(lambda view: _related(view, messages, learner.project))
    free_bytes = prompt.free_bytes - sum(map(prompts.size, values.values()))
    shown = list(prompts.fitting((entry for entry in related if entry != correction), free_bytes))
    text = prompt.fill(memories=prompts.entry_lines(shown), **values)
    answer = model.ask(text, model.config.llm_timeout_ms)

    offered = [operation for operation in answer.operations if operation.action == "add"]
    skipped = answer.skipped + ["too many additions"] * len(offered[_MAX_ADDITIONS:])
    removed = removed_texts(store) if offered else ()
    for addition in _not_copied(learner, offered[:_MAX_ADDITIONS], messages, prompt):
        if not _is_new(learner, addition.content, messages, removed, correction):
            continue
        if len(addition.content + addition.failure_reason) > _ADDITION_CHARS or not words(addition.content):
            skipped.append("too long for a memory, or without words")
            continue
        try:
            learner.add(addition)
        except BlockedError as error:  # any other error fails the job, which is retried
            skipped.append(f"matched the rule {error.rule}")

    others = [operation for operation in answer.operations if operation.action != "add"]
    changeable = [*shown, correction] if correction else shown
    suggestions, unmatched = to_suggestions(others, changeable, store.guard)
    title = f"Update after a conversation in {learner.job.host}"
    proposals.propose(store, learner.caller, title, suggestions)
    usage.record_skipped(store.home, learner.job.kind, skipped + unmatched)


def _related(view: View, messages: Sequence[QuotedMessage], project: str | None) -> list[Entry]:
    """Return the entries related to the conversation, then the core tier, without other projects' entries."""
    text = "\n".join(message.text for message in messages)
    about = view.related(text, Scope(projects=(None, project)), _MAX_RELATED)
    core = view.catalog.entries(Scope(projects=(None, project), tier="core"))
    return list(dict.fromkeys([*about, *reversed(core)]))


def _not_copied(
    learner: Learner, additions: Sequence[Operation], messages: Sequence[QuotedMessage], prompt: Prompt
) -> list[Operation]:
    """Leave out what comes from a tool's output or from our own prompt, unless the user said it too."""
    texts = {addition.content for addition in additions}
    texts -= similarity.copied(texts, (message.text for message in messages if message.role == "user"))
    sources = chain([prompt.instructions], reader.tool_outputs(learner.job.transcript))
    copies = similarity.copied(texts, sources)
    return [addition for addition in additions if addition.content not in copies]


def _is_new(
    learner: Learner,
    text: str,
    messages: Sequence[QuotedMessage],
    removed: Collection[str],
    correction: Entry | None,
) -> bool:
    def words_of(*roles: str) -> set[str]:
        return {word for message in messages if message.role in roles for word in words(message.text)}

    spoken, by_user = words_of("user", "assistant"), words_of("user")
    # Another project's entry makes this a repeat, unless the user said it here, where it may also be true.
    known = [
        entry.text
        for entry in learner.store.read(lambda view: view.related(text, EVERYTHING, _MAX_SIMILAR))
        if entry != correction
        and (entry.project in (None, learner.project) or not similarity.is_mostly_from(text, by_user))
    ]
    if any(similarity.resembles(text, other) for other in removed):
        return False
    if was_purged(learner.store.vault, text, learner.caller.session):
        return False
    return not any(similarity.rewords(text, other, spoken) for other in chain(known, removed))
