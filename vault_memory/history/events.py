"""Commits in the form that is shown to a person. All their text is masked."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from vault_memory.git.log import Commit
from vault_memory.history.masking import content, masked, masked_line, properties
from vault_memory.history.versions import Edit
from vault_memory.scanner.guard import Guard
from vault_memory.store.format.identity import Version

Kind = Literal["add", "edit", "move", "merge", "remove"]


@dataclass(frozen=True)
class FileState:
    """A file on one side of a commit."""

    path: str
    text: str
    properties: str


@dataclass(frozen=True, kw_only=True)
class FileEffect:
    """What a commit did to one file."""

    kind: Kind
    id: str | None  # None for a file that is not an entry
    before: FileState | None
    after: FileState | None
    merged_from: tuple[str, ...]
    merged_into: str | None


@dataclass(frozen=True, kw_only=True)
class HistoryEvent:
    commit: str
    time: datetime
    actor: str
    session: str | None
    machine: str | None
    action: str | None  # None for a commit made with plain git
    subject: str
    details: tuple[str, ...]  # the other lines of the message
    undone: bool
    changes: tuple[FileEffect, ...] | None  # None when they were not asked for


def event(commit: Commit, changes: Sequence[Edit] | None, guard: Guard, *, undone: bool) -> HistoryEvent:
    # An entry can only have been merged away by a commit that deletes something.
    merges = changes if changes and any(not edit.after for edit in changes) else ()
    merged_into = {name: edit.latest.id for edit in merges for name in edit.absorbed}
    subject, *details = masked(commit.prose, guard).split("\n")
    return HistoryEvent(
        commit=commit.id,
        time=commit.time,
        actor=masked_line(commit.actor, guard),
        session=commit.session and masked_line(commit.session, guard),
        machine=commit.machine and masked_line(commit.machine, guard),
        action=commit.action and masked_line(commit.action, guard),
        subject=subject,
        details=tuple(line.removeprefix("- ") for line in details if line.strip()),
        undone=undone,
        changes=None if changes is None else tuple(_effect(edit, merged_into, guard) for edit in changes),
    )


def _effect(edit: Edit, merged_into: dict[str, str], guard: Guard) -> FileEffect:
    into = None if edit.after else merged_into.get(edit.latest.id)
    sources = dict.fromkeys([edit.latest.id, *edit.absorbed]) if edit.absorbed else ()
    return FileEffect(
        kind=_kind(edit),
        id=masked_line(edit.latest.id, guard) if edit.latest.is_entry else None,
        before=_state(edit.before, guard) if edit.before else None,
        after=_state(edit.after, guard) if edit.after else None,
        merged_from=tuple(masked_line(name, guard) for name in sources),
        merged_into=into and masked_line(into, guard),
    )


def _kind(edit: Edit) -> Kind:
    if not (edit.before and edit.after):
        return "add" if edit.after else "remove"
    if edit.absorbed:
        return "merge"
    return "move" if edit.before.path != edit.after.path and edit.before.blob == edit.after.blob else "edit"


def _state(version: Version, guard: Guard) -> FileState:
    return FileState(guard.safe_name(version.path), content(version, guard), properties(version, guard))
