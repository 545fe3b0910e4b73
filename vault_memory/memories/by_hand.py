"""Committing the owner's edits when the owner asks, and not with the next write."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.document import Document
from vault_memory.entry import Problem, now, timestamp
from vault_memory.errors import VaultError
from vault_memory.files import replace_file
from vault_memory.memories import matching
from vault_memory.store import Store, layout
from vault_memory.store.transaction import Transaction


@dataclass(frozen=True)
class Committed:
    commit: str | None
    paths: list[str]
    withheld: list[Problem]  # changed, and left out


def commit(store: Store) -> Committed:
    """Commit every edit that may be, staged or not, as `git commit --all` would."""
    done = store.write(lambda transaction: _commit(transaction, None), hand_edits=False)
    if done.withheld and not done.commit:
        raise VaultError(
            "\n".join(["Only withheld files have changed. Fix them first.", *map(str, done.withheld)])
        )
    return done


def edit(store: Store, name: str, editor: Callable[[Path], None]) -> Committed:
    """Let `editor` change the file with this id or path, and commit it."""
    path = store.read(lambda view: matching.file_named(view.catalog, name, store.home.vault))
    file = store.tree.locate(path)
    before = file.read_bytes()
    editor(file)
    if layout.place_of(path):
        _mark_updated(file, before)
    done = store.write(lambda transaction: _commit(transaction, path), hand_edits=False)
    for problem in done.withheld:
        if problem.path == path:
            raise VaultError(f"Your edit is on disk but not committed. {problem}")
    return done


def _commit(transaction: Transaction, edited: str | None) -> Committed:
    commit, edits = transaction.commit_hand_edits(staged=[edited] if edited else transaction.status.staged)
    left = set(map(transaction.guard.shown, (*transaction.status.staged, *transaction.status.unstaged)))
    problems = transaction.query(lambda view: view.catalog.problems())
    return Committed(
        commit, [edit.path for edit in edits], [p for p in problems if p.withheld and p.path in left]
    )


def _mark_updated(file: Path, before: bytes) -> None:
    """Do for the owner what they would otherwise have to type, unless they did."""
    with suppress(OSError, VaultError):
        old, new = Document.parse(before), Document.parse(file.read_bytes())
        was, stands = old.field("updated"), new.field("updated")
        if was and stands and was.value == stands.value and old.body != new.body:
            replace_file(file, new.edited({"updated": timestamp(now())}), file.stat().st_mode & 0o777)
