"""Accepting, rejecting and editing. Only a person's command may lead here."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.config import Config
from vault_memory.git.message import CommitMessage
from vault_memory.history.masking import masked_line
from vault_memory.learning.proposals import branches, rejections, sources
from vault_memory.learning.proposals.merged_file import composed
from vault_memory.learning.proposals.proposal import Change, Proposal
from vault_memory.memory.entries import caps
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.identity import Version
from vault_memory.store.format.layout import Folder
from vault_memory.store.write.transaction import Transaction

_LISTED = 50


@dataclass(frozen=True, kw_only=True)
class Decision:
    """Changes are given by their numbers."""

    id: str
    accepted: tuple[int, ...] = ()
    rejected: tuple[int, ...] = ()
    held_back: tuple[tuple[int, str], ...] = ()  # each with why
    waiting: tuple[int, ...] = ()
    commit: str | None = None
    warnings: tuple[str, ...] = ()


def accept(store: Store, caller: Caller, proposal_id: str, numbers: Collection[int] = ()) -> Decision:
    """Apply these changes, or all, as one commit. One that cannot apply is held back, and goes on waiting."""
    config = store.config

    def plan(transaction: Transaction) -> Decision:
        proposal = branches.named(store, proposal_id)
        room = _Room(transaction, config)
        applied: list[Change] = []
        held_back = []
        # Those that free room go first, so that a full core tier holds back only true growth.
        for change in sorted(proposal.chosen(numbers), key=_growth):
            try:
                _apply(transaction, change, room)
                applied.append(change)
            except VaultError as error:
                held_back.append((change.number, str(error)))
        applied.sort(key=lambda change: change.number)
        commit = transaction.commit(_message(transaction, caller, proposal, applied))
        return Decision(
            id=proposal.id,
            accepted=tuple(change.number for change in applied),
            held_back=tuple(sorted(held_back)),
            waiting=_strike(transaction, proposal, applied),
            commit=commit,
            warnings=tuple(transaction.warnings),
        )

    return store.write(plan)


def reject(store: Store, proposal_id: str, numbers: Collection[int] = ()) -> Decision:
    """Discard these changes, or all. They are not proposed again."""

    def plan(transaction: Transaction) -> Decision:
        proposal = branches.named(store, proposal_id)
        chosen = proposal.chosen(numbers)
        rejections.record(store.vault, chosen)
        rejected = tuple(change.number for change in chosen)
        return Decision(id=proposal.id, rejected=rejected, waiting=_strike(transaction, proposal, chosen))

    return store.write(plan, hand_edits=False)


def edit(store: Store, proposal_id: str, number: int, text: str) -> Proposal:
    """Give a change another text, and leave it waiting. A retirement becomes a rewrite."""

    def plan(transaction: Transaction) -> Proposal:
        proposal = branches.named(store, proposal_id)
        [change] = proposal.chosen([number])
        result = composed(transaction, _entries(transaction, change), text)
        edited = replace(change, result=Version(change.sources[0].path, result.data))
        proposal = replace(proposal, changes=tuple(edited if c is change else c for c in proposal.changes))
        branches.save(transaction.repository, proposal)
        return proposal

    return store.write(plan, hand_edits=False)


class _Room:
    """What is free in each folder's core tier, as changes apply."""

    def __init__(self, transaction: Transaction, config: Config) -> None:
        self._config = config
        tallies = transaction.query(lambda view: view.catalog.tallies())
        # A folder that is over its cap may stay so, but not grow.
        self._free = {t.folder: max(0, caps.cap(t.folder, config)[0] - t.core_chars) for t in tallies}

    def take(self, entries: Sequence[Entry], text: str | None) -> None:
        free = dict(self._free)
        for entry in entries:
            if entry.tier == "core":
                folder = Folder(entry.target, entry.project)
                free[folder] += len(entry.text) - (len(text or "") if entry is entries[0] else 0)
        for folder in (folder for folder, chars in free.items() if chars < 0):
            raise VaultError(
                f"The core tier of {folder.path}/ has no room for it. "
                f"Shorten the text, or raise {caps.cap(folder, self._config)[1]}."
            )
        self._free = free


def _apply(transaction: Transaction, change: Change, room: _Room) -> None:
    """Compose the file afresh, so that it is scanned again and keeps tags that were added meanwhile."""
    entries = _entries(transaction, change)
    for entry in entries:
        transaction.document(entry)
    result = None if change.text is None else composed(transaction, entries, change.text)
    room.take(entries, change.text)
    for entry in entries:
        transaction.write(entry.path, None)
    if result:
        transaction.write(result.path, result.data)


def _entries(transaction: Transaction, change: Change) -> list[Entry]:
    if entries := transaction.query(lambda view: sources.current(view.catalog, change.sources)):
        for entry in (entry for entry in entries if entry.masked):
            raise VaultError(f"{entry.path} holds a secret now. See `vault-memory status`.")
        return entries
    raise VaultError("It is out of date: a memory in it has changed or gone since. Reject it to clear it.")


def _growth(change: Change) -> int:
    return len(change.text or "") - sum(len(source.text) for source in change.sources)


def _strike(transaction: Transaction, proposal: Proposal, decided: Iterable[Change]) -> tuple[int, ...]:
    """Take the decided changes out of the proposal, and give the numbers of the rest."""
    numbers = {change.number for change in decided}
    rest = tuple(change for change in proposal.changes if change.number not in numbers)
    if numbers:
        branches.save(transaction.repository, replace(proposal, changes=rest))
    return tuple(change.number for change in rest)


def _message(
    transaction: Transaction, caller: Caller, proposal: Proposal, applied: list[Change]
) -> CommitMessage:
    guard, listed = transaction.guard, applied[:_LISTED]
    lines = [f"{c.kind} {', '.join(source.id for source in c.sources)} ({c.reason})" for c in listed]
    origin = f" in conversation {proposal.session}" if proposal.session else ""
    details = (*lines, f"proposed by {proposal.actor}{origin} as {proposal.id}")
    return caller.message(
        "accept",
        f"Accept {plural(len(applied), 'change')}: {masked_line(proposal.title, guard)}",
        tuple(dict.fromkeys(source.id for change in listed for source in change.sources)),
        tuple(masked_line(detail, guard) for detail in details),
    )
