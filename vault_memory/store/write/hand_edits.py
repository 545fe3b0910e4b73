"""Finding the owner's uncommitted edits, and describing them in a commit message."""

from collections.abc import Collection, Iterable, Set
from contextlib import suppress
from dataclasses import dataclass

from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.git import filters
from vault_memory.git.environment import object_format
from vault_memory.git.first_seen import blob_id
from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import Repository, Status
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.format.loader import load
from vault_memory.store.worktree import WorkTree
from vault_memory.store.write import spool
from vault_memory.store.write.missing import Missing

ACTOR = "owner"
_LISTED = 50


@dataclass(frozen=True)
class HandEdit:
    path: str
    verb: str
    data: spool.Content | None
    id: str | None


def collect(
    repository: Repository, status: Status, wanted: Set[str], missing: Missing, guard: Guard
) -> list[HandEdit]:
    """Of the `wanted` paths, take those that changed, belong in the vault and may be committed.

    Half of a move is never taken: alone, its deletion would drop the entry from every machine.
    """
    tree, changed = WorkTree(repository.work_tree), {**status.unstaged, **status.staged}
    if any(status.staged.get(path) == "A" for path in wanted):
        wanted = wanted | {path for path, letter in status.staged.items() if letter == "D"}
    wanted = (wanted & changed.keys()) - missing.paths - set(status.respelled.values())
    if lacks_ignore_rules(tree, missing):
        wanted = {path for path in wanted if status.unstaged.get(path) != "A"}
    edits = []
    for path in sorted(wanted - filters.filtered(repository, wanted).keys()):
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
    taken = {edit.path for edit in edits}
    return [edit for edit in edits if missing.moved.get(edit.path, edit.path) in taken]


def lacks_ignore_rules(tree: WorkTree, missing: Missing) -> bool:
    """Tell whether an ignore file is damaged or held back as missing. What it hid now looks new."""
    return tree.has_lost_ignore_rules() or not missing.paths.isdisjoint((".gitignore", layout.IGNORE))


def overlooked(
    repository: Repository, status: Status, paths: Collection[str]
) -> tuple[dict[str, str], set[str]]:
    """Compare files' bytes with the index, since git's status goes by flags, sizes and times.

    Give the changes that `status` lacks, and the paths whose entries in the index git would not renew.
    """
    tree, entries = WorkTree(repository.work_tree), repository.index_entries(paths)
    hashing, changes = object_format(tree.root), {}
    for path in set(paths) - status.unstaged.keys() - status.ignored:
        with suppress(OSError, VaultError):  # a link or an oversized file is never written over
            data = None if tree.repository_around(path) else tree.read(path)
            if data is not None and path not in entries:
                changes[path] = "A"
            elif data is not None and blob_id(data, hashing) != entries[path].blob:
                changes[path] = "M"
    return changes, {p for p in paths if p in entries and (entries[p].is_flagged or p in changes)}


def message(edits: list[HandEdit], guard: Guard) -> CommitMessage:
    lines = [f"{edit.verb} {guard.safe_name(edit.path)}" for edit in edits[:_LISTED]]
    if len(edits) > _LISTED:
        lines.append(f"and {len(edits) - _LISTED:,} more")
    return CommitMessage(
        subject=f"Hand edit: {lines[0] if len(edits) == 1 else _summary(edits)}",
        action="hand-edit",
        actor=ACTOR,
        ids=tuple(dict.fromkeys(edit.id for edit in edits[:_LISTED] if edit.id)),
        details=tuple(lines) if len(edits) > 1 else (),
    )


def _summary(edits: Iterable[HandEdit]) -> str:
    verbs = [edit.verb for edit in edits]
    return ", ".join(f"{verb} {plural(verbs.count(verb), 'file')}" for verb in dict.fromkeys(verbs))
