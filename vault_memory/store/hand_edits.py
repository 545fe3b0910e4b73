"""Finding the owner's uncommitted edits, and describing them in a commit message."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from pathlib import PurePosixPath

from vault_memory.entry import now
from vault_memory.errors import VaultError
from vault_memory.git.message import Message
from vault_memory.git.repository import Repository, Status
from vault_memory.scanner.guard import Guard
from vault_memory.store import layout, spool
from vault_memory.store.loader import load
from vault_memory.store.worktree import WorkTree
from vault_memory.text import counted, legible

ACTOR = "owner"
_LISTED = 50


@dataclass(frozen=True)
class HandEdit:
    path: str
    verb: str
    data: spool.Content | None
    id: str | None


def collect(repository: Repository, status: Status, wanted: Set[str], guard: Guard) -> list[HandEdit]:
    """Of the `wanted` paths, take those that changed, belong in the vault and pass the loader.

    Half of a move is never taken: alone, its deletion would drop the entry from every machine.
    """
    tree, changed = WorkTree(repository.work_tree), {**status.unstaged, **status.staged}
    edits, held_back = [], []
    for path in sorted((wanted & changed.keys()) - set(status.respelled.values())):
        if not layout.belongs(path) or tree.skips(path) or path != path.encode(errors="replace").decode():
            continue
        try:
            data = tree.read(path)
        except (OSError, VaultError):
            continue  # the sweep reports it
        is_new = changed[path] == "A"
        if data is None:
            edits += [] if is_new else [HandEdit(path, "delete", None, None)]
        elif not (loaded := load(path, data, guard, fallback=(now(), now()))).withheld:
            entry_id = loaded.entry.id if loaded.entry else None
            edits.append(HandEdit(path, "add" if is_new else "edit", spool.hold(repository, data), entry_id))
            if path in status.respelled:
                edits.append(HandEdit(status.respelled[path], "delete", None, None))
        elif is_new:
            held_back.append(f"{path}\n{legible(data) if layout.is_markdown(path) else ''}")
    return [edit for edit in edits if edit.data is not None or not _moved_to_one_of(edit.path, held_back)]


def with_staged_moves(status: Status, wanted: Set[str]) -> Set[str]:
    """A file that was staged as new may be half of a `git mv`, so it brings the staged deletions along."""
    if any(status.staged.get(path) == "A" for path in wanted):
        return wanted | {path for path, letter in status.staged.items() if letter == "D"}
    return wanted


def _moved_to_one_of(path: str, files: list[str]) -> bool:
    """Each of `files` is a path and its text. We name a file by its id, so either may tell."""
    name = PurePosixPath(path)
    return any(f"/{name.name}\n" in file or f": {name.stem.rpartition('-')[2]}\n" in file for file in files)


def message(edits: list[HandEdit], guard: Guard) -> Message:
    lines = [f"{edit.verb} {guard.shown(edit.path)}" for edit in edits[:_LISTED]]
    if len(edits) > _LISTED:
        lines.append(f"and {len(edits) - _LISTED:,} more")
    return Message(
        subject=f"Hand edit: {lines[0] if len(edits) == 1 else _summary(edits)}",
        action="hand-edit",
        actor=ACTOR,
        ids=tuple(dict.fromkeys(edit.id for edit in edits[:_LISTED] if edit.id)),
        details=tuple(lines) if len(edits) > 1 else (),
    )


def _summary(edits: Iterable[HandEdit]) -> str:
    verbs = [edit.verb for edit in edits]
    return ", ".join(f"{verb} {counted(verbs.count(verb), 'file')}" for verb in dict.fromkeys(verbs))
