"""Finding the owner's uncommitted edits, and describing them in a commit message."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from vault_memory.entry import now
from vault_memory.errors import VaultError
from vault_memory.git.message import Message
from vault_memory.scanner.guard import Guard
from vault_memory.store import layout
from vault_memory.store.loader import load
from vault_memory.store.worktree import WorkTree
from vault_memory.text import counted

ACTOR = "owner"
_LISTED = 50


@dataclass(frozen=True)
class HandEdit:
    path: str
    verb: str
    data: bytes | None
    id: str | None


def collect(tree: WorkTree, changed: Mapping[str, str], guard: Guard) -> list[HandEdit]:
    """Of the paths that git sees as changed, take those that belong in the vault and pass the loader."""
    edits = []
    for path, letter in sorted(changed.items()):
        if not layout.belongs(path) or tree.skips(path) or path != path.encode(errors="replace").decode():
            continue
        try:
            data = tree.read(path)
        except (OSError, VaultError):
            continue  # the sweep reports it
        if data is None:
            if letter != "A":
                edits.append(HandEdit(path, "delete", None, None))
            continue
        loaded = load(path, data, guard, fallback=(now(), now()))
        if not loaded.withheld:
            verb = "add" if letter == "A" else "edit"
            edits.append(HandEdit(path, verb, data, loaded.entry.id if loaded.entry else None))
    return edits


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
