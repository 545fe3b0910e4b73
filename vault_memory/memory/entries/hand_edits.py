"""Committing the owner's hand edits on request, without waiting for the next write."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.base.dates import now, timestamp
from vault_memory.base.errors import VaultError
from vault_memory.base.files import replace_file
from vault_memory.memory.entries import lookup
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.format.document import Document
from vault_memory.store.format.entry import Problem
from vault_memory.store.write.transaction import Transaction

_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Committed:
    commit: str | None
    paths: list[str]
    withheld: list[Problem]  # changed, but not committed
    missing: list[str]  # deletions that a person has yet to confirm
    warnings: list[str]


def commit(store: Store, confirmed: Collection[str] = ()) -> Committed:
    """Commit every edit that is not withheld, staged or not, as `git commit --all` would.

    When many files are missing, only the `confirmed` ones are committed as deleted.
    """
    done = store.write(lambda transaction: _commit(transaction, None, confirmed), hand_edits=False)
    if done.withheld and not done.commit and not done.missing:
        first = map(str, done.withheld[:_PROBLEMS_SHOWN])
        raise VaultError("\n".join(["Only withheld files have changed. Fix them first.", *first]))
    return done


def edit(store: Store, name: str, editor: Callable[[Path], None]) -> Committed:
    """Let `editor` change the file with this id or path, and commit it."""
    path = store.read(lambda view: lookup.file_named(view.catalog, name, store.vault.root))
    file = store.tree.locate(path)
    before = file.read_bytes()
    editor(file)
    if layout.is_entry(path):
        _mark_updated(file, before)
    done = store.write(lambda transaction: _commit(transaction, path), hand_edits=False)
    for problem in done.withheld:
        if problem.path == path:
            raise VaultError(f"Your edit is on disk but not committed. {problem}")
    return done


def _commit(transaction: Transaction, edited: str | None, confirmed: Collection[str] = ()) -> Committed:
    commit, edits = transaction.commit_hand_edits(
        staged=[edited] if edited else transaction.status.staged, confirmed=confirmed
    )
    uncommitted = set(
        map(transaction.guard.safe_name, (*transaction.status.staged, *transaction.status.unstaged))
    )
    problems = transaction.query(lambda view: view.catalog.problems())
    withheld = [problem for problem in problems if problem.withheld and problem.path in uncommitted]
    missing = sorted(transaction.missing.unconfirmed)
    return Committed(commit, [edit.path for edit in edits], withheld, missing, transaction.warnings)


def _mark_updated(file: Path, before: bytes) -> None:
    """Set `updated` if the owner changed the text and left that date alone."""
    with suppress(OSError, VaultError):
        old, new = Document.parse(before), Document.parse(file.read_bytes())
        old_date, new_date = old.field("updated"), new.field("updated")
        if old_date and new_date and old_date.value == new_date.value and old.body != new.body:
            replace_file(file, new.edited({"updated": timestamp(now())}), file.stat().st_mode & 0o777)
