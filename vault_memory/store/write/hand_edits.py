"""The owner's uncommitted edits: finding them, describing them, and explaining those that are left out."""

from collections import Counter
from collections.abc import Collection, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass

from vault_memory.base.errors import VaultError
from vault_memory.base.text import listed, plural
from vault_memory.git import filters
from vault_memory.git.direct import blob_id, object_format
from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import Repository, Status
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.format.entry import Problem
from vault_memory.store.format.loader import load
from vault_memory.store.worktree import WorkTree, is_editor_junk
from vault_memory.store.write.missing import Missing
from vault_memory.store.write.swaps import Content, spooled

ACTOR = "owner"
_LISTED = 50
_TO_SILENCE = f"list it in {layout.IGNORE}"


@dataclass(frozen=True)
class HandEdit:
    path: str
    verb: str
    data: Content | None
    id: str | None


def collect(
    repository: Repository, status: Status, wanted: Set[str], missing: Missing, guard: Guard
) -> list[HandEdit]:
    """Return the edits to the `wanted` paths that may be committed.

    Half of a move is never included, since its deletion alone would drop the entry from every machine.
    """
    tree, changed = WorkTree(repository.work_tree), {**status.unstaged, **status.staged}
    if any(status.staged.get(path) == "A" for path in wanted):
        wanted = wanted | {path for path, letter in status.staged.items() if letter == "D"}
    wanted = (wanted & changed.keys()) - missing.paths - set(status.respelled.values())
    if lacks_ignore_rules(tree, missing):
        wanted = {path for path in wanted if status.unstaged.get(path) != "A"}
    edits = []
    for path in sorted(wanted - filters.filtered(repository, wanted).keys()):
        is_utf8 = path == path.encode(errors="replace").decode()
        if not (is_utf8 and layout.is_committable(path)) or tree.skips(path):
            continue
        try:
            data = tree.read(path)
        except (OSError, VaultError):
            continue  # the catalog reports it
        is_new = changed[path] == "A"
        if data is None:
            edits += [] if is_new else [HandEdit(path, "delete", None, None)]
        elif not (loaded := load(path, data, guard)).withheld:
            entry_id = loaded.entry.id if loaded.entry else None
            edits.append(HandEdit(path, "add" if is_new else "edit", spooled(repository, data), entry_id))
            if path in status.respelled:
                edits.append(HandEdit(status.respelled[path], "delete", None, None))
    taken = {edit.path for edit in edits}
    return [edit for edit in edits if missing.moved.get(edit.path, edit.path) in taken]


def lacks_ignore_rules(tree: WorkTree, missing: Missing) -> bool:
    """Return whether an ignore file is damaged or missing, so that the files it hid look new."""
    return tree.has_lost_ignore_rules() or not missing.paths.isdisjoint((".gitignore", layout.IGNORE))


def hidden_from_status(
    repository: Repository, status: Status, paths: Collection[str]
) -> tuple[dict[str, str], set[str]]:
    """Compare files' bytes with the index, since git's status relies on flags, sizes and times.

    Return the changes that `status` lacks, and the paths that git would not update in the index.
    """
    tree, entries = WorkTree(repository.work_tree), repository.index_entries(paths)
    algorithm, changes = object_format(tree.root), {}
    for path in set(paths) - status.unstaged.keys() - status.ignored:
        with suppress(OSError, VaultError):  # a link or an oversized file is never written over
            data = None if tree.repository_around(path) else tree.read(path)
            if data is not None and path not in entries:
                changes[path] = "A"
            elif data is not None and blob_id(data, algorithm) != entries[path].blob:
                changes[path] = "M"
    return changes, {p for p in paths if p in entries and (entries[p].is_flagged or p in changes)}


def message(edits: list[HandEdit], guard: Guard) -> CommitMessage:
    lines = [f"{edit.verb} {guard.safe_name(edit.path)}" for edit in edits[:_LISTED]]
    if len(edits) > _LISTED:
        lines.append(f"and {len(edits) - _LISTED:,} more")
    verbs = Counter(edit.verb for edit in edits)
    summary = ", ".join(f"{verb} {plural(count, 'file')}" for verb, count in verbs.items())
    return CommitMessage(
        subject=f"Hand edit: {lines[0] if len(edits) == 1 else summary}",
        action="hand-edit",
        actor=ACTOR,
        ids=tuple(dict.fromkeys(edit.id for edit in edits[:_LISTED] if edit.id)),
        details=tuple(lines) if len(edits) > 1 else (),
    )


def problems(tree: WorkTree, changed: Collection[str], guard: Guard) -> Iterator[Problem]:
    """Check the changed files that the catalog never opens: attachments, and kinds that are not committed."""
    for path in changed:
        if path.endswith("/") or tree.skips(path):
            continue
        if layout.is_attachment(path):
            yield from _attachment_problems(tree, path, guard)
        elif not layout.is_committable(path):
            message = f"this kind of file is not committed or synced. Commit it with git, or {_TO_SILENCE}."
            yield Problem(guard.safe_name(path), 1, "not-committed", message, withheld=False)


def warnings(tree: WorkTree, status: Status, guard: Guard) -> Iterator[str]:
    """Warn of files that a person may not know to be left out of git. Those in .vaultignore are expected."""
    untracked = sorted(path for path, letter in status.unstaged.items() if letter == "A")
    for path in untracked:
        if path.endswith("/"):
            yield (
                f"{guard.safe_name(path)} is a git repository of its own, "
                "so its files are not committed or synced."
            )
    if hidden := {part for path in untracked if (part := _hidden_part(path)) and not tree.ignores(path)}:
        names = listed([*map(guard.safe_name, sorted(hidden))])
        yield f"Hidden and temporary files are not searched, committed or synced: {names}."
    if ignored := [path for path in status.ignored if not tree.skips(path.rstrip("/"))]:
        names = listed([*map(guard.safe_name, sorted(ignored))])
        yield f"Files that match .gitignore are not committed or synced: {names}."


def _attachment_problems(tree: WorkTree, path: str, guard: Guard) -> Iterator[Problem]:
    shown = guard.safe_name(path)
    try:
        data = tree.read(path)
    except OSError as error:
        yield Problem(shown, 1, "unreadable", f"{error.strerror}. Check its permissions.")
    except VaultError:
        limit = layout.size_limit(path)
        message = (
            f"attachments over {limit:,} bytes are not committed or synced. Shrink it, or {_TO_SILENCE}."
        )
        yield Problem(shown, 1, "too-large", message)
    else:
        yield from load(path, data, guard).problems if data else ()


def _hidden_part(path: str) -> str:
    """Return `path` as far as the first name in it that is hidden or temporary, or "" if none is."""
    parts = [] if path in layout.OWN_FILES else path.split("/")
    ends = (end for end, name in enumerate(parts, 1) if name and is_editor_junk(name))
    return "/".join(parts[: next(ends, 0)])
