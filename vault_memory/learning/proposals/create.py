"""Turning suggestions into a proposal."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.base.text import canonical, one_line
from vault_memory.git.message import SUBJECT_WIDTH
from vault_memory.learning.proposals import branches, rejections
from vault_memory.learning.proposals import sources as locating
from vault_memory.learning.proposals.merged_file import composed
from vault_memory.learning.proposals.proposal import Change, Proposal
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.identity import Version

if TYPE_CHECKING:  # start-up hooks import this package, and never write
    from vault_memory.store.write.transaction import Transaction

_ID_LETTERS = "abcdefghjkmnpqrstvwxyz"
_REASON_WIDTH = 400
_UNTITLED = "Proposed changes"


@dataclass(frozen=True)
class Suggestion:
    """No text retires the sources. With text, one source is rewritten and several merge into the first."""

    sources: tuple[Entry, ...]
    text: str | None
    reason: str


def propose(store: Store, caller: Caller, title: str, suggestions: Sequence[Suggestion]) -> Proposal | None:
    """Put suggestions up for review, and give None if none is fit for it.

    Dropped are those that the scanner blocks, that are out of date, change nothing, overlap an
    earlier one, join two projects, already wait or were once rejected.
    """

    def plan(transaction: Transaction) -> Proposal | None:
        changes = tuple(_fit_changes(store, transaction, suggestions))
        if not changes:
            return None
        assert transaction.status.head
        proposal = Proposal(
            id="".join(secrets.choice(_ID_LETTERS) for _ in range(6)),
            title=one_line(title, SUBJECT_WIDTH) or _UNTITLED,
            created=now().replace(microsecond=0),
            actor=caller.actor,
            session=caller.session,
            base=transaction.status.head,
            changes=changes,
        )
        guard = transaction.guard
        if guard.findings(title) or guard.findings(str(branches.message(proposal))):
            proposal = replace(proposal, title=_UNTITLED)
        guard.check(str(branches.message(proposal)), "the proposal's description")
        branches.save(transaction.repository, proposal)
        return proposal

    return store.write(plan) if suggestions else None


def _fit_changes(
    store: Store, transaction: Transaction, suggestions: Sequence[Suggestion]
) -> Iterator[Change]:
    pending = [change for proposal in branches.waiting(store) for change in proposal.changes]
    live = transaction.query(lambda view: [c for c in pending if locating.current(view.catalog, c.sources)])
    refused = rejections.known(store.vault).union(map(rejections.fingerprint, live))
    # A merge can be suggested again once these are decided. A rewrite or a retirement may be news.
    spoken_for = {(source.id, source.text) for change in live for source in change.sources}
    taken: set[str] = set()
    number = 1
    for suggestion in _one_decision_each(suggestions):
        change = _drafted(transaction, suggestion, number)
        if change is None or rejections.fingerprint(change) in refused or not taken.isdisjoint(change.files):
            continue
        if change.kind == "merge" and any((s.id, s.text) in spoken_for for s in change.sources):
            continue
        taken.update(change.files)
        number += 1
        yield change


def _one_decision_each(suggestions: Sequence[Suggestion]) -> Iterator[Suggestion]:
    for suggestion in suggestions:
        sources = tuple({source.path: source for source in suggestion.sources}.values())
        if suggestion.text is None:
            yield from (replace(suggestion, sources=(source,)) for source in sources)
        elif len({source.project for source in sources}) == 1:
            yield replace(suggestion, sources=sources)


def _drafted(transaction: Transaction, suggestion: Suggestion, number: int) -> Change | None:
    entries = transaction.query(lambda view: locating.current(view.catalog, suggestion.sources))
    text, status = suggestion.text, transaction.status
    # The branch shows its changes against the last commit, so that must have the sources.
    uncommitted = (status.staged, status.unstaged, status.ignored)
    if not entries or any(entry.path in paths for entry in entries for paths in uncommitted):
        return None
    if any(entry.masked for entry in entries):  # a rewrite would put the mask in place of the value
        return None
    if text is not None and len(entries) == 1 and canonical(text) == canonical(entries[0].text):
        return None
    try:
        for entry in entries:
            transaction.document(entry)
        transaction.guard.check(suggestion.reason, "the reason")
        change = Change(
            number=number,
            sources=tuple(Version(entry.path, transaction.read(entry.path)) for entry in entries),
            result=None if text is None else composed(transaction, entries, text),
            reason=one_line(suggestion.reason, _REASON_WIDTH) or "No reason was given.",
        )
        transaction.guard.check(branches.trailer(change), "the reason")
    except VaultError:
        return None
    # A note with only properties is served with a text that its file lacks, so it could never be accepted.
    is_as_served = all(
        source.text == entry.text for source, entry in zip(change.sources, entries, strict=True)
    )
    return change if is_as_served else None
