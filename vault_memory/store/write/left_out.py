"""Explaining why automatic commits leave a changed file out, where the catalog does not already say."""

from collections.abc import Collection, Iterator

from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.git.repository import Status
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.format.entry import Problem
from vault_memory.store.format.loader import load
from vault_memory.store.worktree import WorkTree, is_editor_junk

_NAMED = 5
_TO_SILENCE = f"list it in {layout.IGNORE}"


def problems(tree: WorkTree, changed: Collection[str], guard: Guard) -> Iterator[Problem]:
    """Judge the changed files that a search never opens: attachments, and kinds that we don't commit."""
    for path in changed:
        if path.endswith("/") or tree.skips(path):
            continue
        if layout.is_attachment(path):
            yield from _attachment(tree, path, guard)
        elif not layout.belongs(path):
            message = f"this kind of file is not committed or synced. Commit it with git, or {_TO_SILENCE}."
            yield Problem(guard.safe_name(path), 1, "not-committed", message, withheld=False)


def warnings(tree: WorkTree, status: Status, guard: Guard) -> Iterator[str]:
    """Name what a person may not know to be missing from git. Their own .vaultignore needs no reminder."""
    untracked = sorted(path for path, letter in status.unstaged.items() if letter == "A")
    for path in untracked:
        if path.endswith("/"):
            yield (
                f"{guard.safe_name(path)} is a git repository of its own, "
                "so its files are not committed or synced."
            )
    if hidden := {part for path in untracked if (part := _hidden_part(path)) and not tree.ignores(path)}:
        yield f"Hidden and temporary files are not searched, committed or synced: {_some(hidden, guard)}."
    if ignored := [path for path in status.ignored if not tree.skips(path.rstrip("/"))]:
        yield f"Files that match .gitignore are not committed or synced: {_some(ignored, guard)}."


def _attachment(tree: WorkTree, path: str, guard: Guard) -> Iterator[Problem]:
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
        yield from load(path, data, guard, fallback=(now(), now())).problems if data else ()


def _hidden_part(path: str) -> str | None:
    """Give `path` as far as the first name in it that is hidden or temporary, if there is one."""
    parts = [] if path in layout.OWN_FILES else path.split("/")
    return next(
        ("/".join(parts[: n + 1]) for n, name in enumerate(parts) if name and is_editor_junk(name)), None
    )


def _some(paths: Collection[str], guard: Guard) -> str:
    more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return ", ".join(map(guard.safe_name, sorted(paths)[:_NAMED])) + more
