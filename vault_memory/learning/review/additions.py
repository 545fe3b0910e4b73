"""Deciding which of a model's additions are saved, which wait for a person, and which are dropped."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from textwrap import shorten
from typing import cast

from vault_memory.base.text import one_line, sentences
from vault_memory.history.removed import removed_texts
from vault_memory.learning.learner import Learner
from vault_memory.learning.model.operations import Operation
from vault_memory.learning.proposals import Addition, Suggestion, Support
from vault_memory.learning.review.excerpts import Excerpt
from vault_memory.learning.review.support import Basis, SupportCheck, UnsupportedError
from vault_memory.maintenance.purge.blocklist import was_purged
from vault_memory.search import similarity
from vault_memory.search.language.analysis import words
from vault_memory.store.format.entry import Target
from vault_memory.store.read.catalog import EVERYTHING, Scope

_MAX_SIMILAR = 10
_MAX_ADDITIONS = 20
_ADDITION_CHARS = 2000
_QUOTE_CHARS = 400
_TERSE_CHARS = 200  # a correction that is no longer makes one point
_REASONS = {"user": "You said so.", "assistant": "The assistant concluded this."}


@dataclass
class Findings:
    """What one model call found. Nothing in it has been saved or proposed."""

    supported: list[Addition] = field(default_factory=list)
    doubtful: list[Addition] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)  # rewrites and removals
    dropped: list[tuple[str, str]] = field(default_factory=list)  # each addition's unscanned text, and why
    faults: list[str] = field(default_factory=list)  # why operations were skipped that a good model avoids


class AdditionCheck:
    """Checks the additions in one answer."""

    def __init__(self, learner: Learner, excerpt: Excerpt, instructions: str) -> None:
        self._learner, self._excerpt, self._instructions = learner, excerpt, instructions
        self._support = SupportCheck(excerpt, learner.project)

    def findings(self, additions: Sequence[Operation]) -> Findings:
        found = Findings(faults=["too many additions"] * len(additions[_MAX_ADDITIONS:]))
        kept: list[str] = []
        lessons: set[tuple[int, str]] = set()
        for addition in additions[:_MAX_ADDITIONS]:
            text = addition.content
            if fault := self._fault(addition):
                found.faults.append(fault)
                continue
            try:
                basis = self._support.basis(addition)
            except UnsupportedError as error:
                found.dropped.append((text, str(error)))
                continue
            lesson = _correction(basis)
            why = (
                "is a second lesson of one correction"
                if lesson in lessons
                else self._repetition(text, basis, kept)
            )
            if why:
                found.dropped.append((text, why))
                continue
            (found.doubtful if basis.doubt else found.supported).append(self._addition(addition, basis))
            kept.append(text)
            lessons.update(filter(None, [lesson]))
        return found

    def _fault(self, addition: Operation) -> str:
        text = f"{addition.content}\n{addition.failure_reason}"
        if len(text) > _ADDITION_CHARS + 1 or not words(addition.content):
            return "too long for a memory, or without words"
        findings = self._learner.store.guard.findings(text)
        return f"matched the rule {findings[0].rule}" if findings else ""

    def _repetition(self, text: str, basis: Basis, kept: Sequence[str]) -> str:
        """Say what an addition only repeats, or nothing if it is new."""
        learner, passage = self._learner, basis.passage
        if passage.corrects and words(text) in map(words, [passage.own_words, *sentences(passage.own_words)]):
            return "repeats the bare words of a correction"
        if passage.role == "user" and self._is_saved_rule(basis):
            return "restates a rule that was saved in the user's words"
        by_user = {word for one in self._excerpt.passages for word in words(one.own_words)}
        if similarity.copied([text], [self._instructions]) and not similarity.is_mostly_from(text, by_user):
            return "repeats our prompt"
        # Another project's entry makes this a repeat, unless the user said it here too.
        known = [
            entry.text
            for entry in learner.store.read(lambda view: view.related(text, EVERYTHING, _MAX_SIMILAR))
            if entry.project in (None, learner.project) or not similarity.is_mostly_from(text, by_user)
        ]
        if any(similarity.resembles(text, other) for other in self._removed):
            return "was removed before"
        if was_purged(learner.store.vault, text, learner.caller.session):
            return "was purged"
        spoken = {word for one in self._excerpt.passages for word in words(one.text)}
        is_known = any(similarity.rewords(text, other, spoken) for other in chain(known, kept, self._removed))
        return "rewords a memory" if is_known else ""

    def _is_saved_rule(self, basis: Basis) -> bool:
        """Tell whether the quoted words were saved at once as a rule, even one that has been undone since."""
        scope = Scope(projects=(None, self._learner.project), category="correction")
        saved = self._learner.store.read(lambda view: view.catalog.entries(scope))
        message, quote = _phrase(basis.passage.own_words), _phrase(basis.quote)
        rules = map(_phrase, chain((entry.text for entry in saved), self._removed))
        return any(rule in message and (rule in quote or quote in rule) for rule in rules if rule.strip())

    @cached_property
    def _removed(self) -> Collection[str]:
        return removed_texts(self._learner.store)

    def _addition(self, operation: Operation, basis: Basis) -> Addition:
        role = basis.passage.role if basis.passage.role in _REASONS else "tool"
        # Cutting between words leaves a secret whole or out, so that a purge finds it.
        quote = shorten(basis.quote, _QUOTE_CHARS, placeholder=" …") if " " in basis.quote else basis.quote
        return Addition(
            caller=self._learner.caller,
            target=cast("Target", operation.target or "memory"),
            text=operation.content,
            category=operation.category,
            failure_reason=operation.failure_reason,
            said=basis.passage.time,
            support=Support(role, self._excerpt.turn_at(basis.passage.line), one_line(quote, _QUOTE_CHARS)),
            reason=basis.doubt or _REASONS.get(role, "A command showed this."),
        )


def _correction(basis: Basis) -> tuple[int, str] | None:
    """Identify the correction that an addition is the lesson of, if any."""
    passage = basis.passage
    if not passage.corrects:
        return None
    return passage.line, basis.quote if len(passage.own_words) > _TERSE_CHARS else ""


def _phrase(text: str) -> str:
    return f" {' '.join(words(text))} "
