"""Finding the entry that a caller means, by its id or by some of its text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.entry import CATEGORIES, TARGETS, Entry, Problem
from vault_memory.errors import VaultError
from vault_memory.memories.fragments import drops_the_rest
from vault_memory.store import layout
from vault_memory.store.catalog import Catalog, Scope
from vault_memory.store.layout import Folder
from vault_memory.text import canonical, defused, one_line

_HIT_PREFIX = re.compile(
    rf"(?:[^\w\s]{{1,3}} )?(?:scope=\S+ )?(?:\[target=(?:{'|'.join(TARGETS)})] )?"
    rf"(?:\[(?:{'|'.join(CATEGORIES)})] )?"
)
_SHOWN = 10
_SHORTEST_START = 3


@dataclass(frozen=True, kw_only=True)
class Which:
    """Names an entry: by its id or path, or by a target and some of its text."""

    id: str | None = None
    target: str | None = None
    old_text: str | None = None


def by_name(catalog: Catalog, name: str, vault: Path) -> Entry:
    """Find the one entry with this id or path."""
    found = catalog.named(name) or catalog.named(_relative(name, vault))
    if len(found) == 1:
        return found[0]
    if found:
        paths = [entry.path for entry in found]
        raise VaultError(f"{len(found)} files have that id. Give one of their paths instead.", matches=paths)
    if problem := _withheld(catalog, name, vault):
        raise VaultError(problem.with_remedy)
    hint = _completed(catalog, name) or "Search for the entry to see its id."
    raise VaultError(f"No entry has that id or path. {hint}")


def _completed(catalog: Catalog, name: str) -> str | None:
    """People give the start of an id, as in git, or copy it with something around it."""
    entries = catalog.entries() if len(name) >= _SHORTEST_START else []
    words = set(re.findall(r"\w+", name))
    near = [entry.id for entry in entries if entry.id.startswith(name) or entry.id in words]
    return f"Did you mean {one_line(near[0], 200)}?" if len(near) == 1 else None


def file_named(catalog: Catalog, name: str, vault: Path) -> str:
    """Give the path of the entry with this id, or of any file of the vault, also one that is withheld."""
    if not catalog.named(name):
        problem = _withheld(catalog, name, vault)
        path = problem.path if problem else _relative(name, vault)
        with suppress(OSError, ValueError):
            if layout.belongs(path) and (vault / path).is_file():
                return path
    return by_name(catalog, name, vault).path


def _withheld(catalog: Catalog, name: str, vault: Path) -> Problem | None:
    path = _relative(name, vault)
    named = (p for p in catalog.problems() if p.path == path or Path(p.path).stem.endswith(f"-{name}"))
    return next(named, None)


def _relative(name: str, vault: Path) -> str:
    """Read a path as the shell gave it, absolute or from the current folder, else as one in the vault."""
    with suppress(OSError, ValueError):
        if Path(name).is_file():
            return Path(name).resolve().relative_to(vault.resolve()).as_posix()
    return name


def by_text(catalog: Catalog, old_text: str, folder: Folder, project: str | None) -> list[Entry]:
    """Find the entry that holds `old_text`. Identical failures of several projects are found together."""
    line, unprefixed = _quoted(old_text)
    scope = Scope(targets=("failure",)) if folder.target == "failure" else Scope.of(folder)
    found = catalog.entries(scope, containing=line) or catalog.entries(scope, containing=unprefixed)

    if not found:
        elsewhere = catalog.entries(Scope(projects=(None, project)), containing=unprefixed)
        if targets := sorted({entry.target for entry in elsewhere}):
            raise VaultError(
                f"No {folder.target} entry holds that text. Try again with target {' or '.join(targets)}.",
                matching_targets=targets,
            )
        raise VaultError(
            f"No {folder.target} entry holds that text, with that case. Search, then pass the id."
        )
    twins = len({canonical(entry.text) for entry in found}) == 1
    if len(found) > 1 and not (twins and folder.target == "failure"):
        raise VaultError(
            f"{len(found)} entries hold that text. Give more of it, or pass one's id or path as id.",
            matches=[defused(one_line(entry.text, 80)) for entry in found[:_SHOWN]],
            ids=[entry.id for entry in found[:_SHOWN]],
            paths=[entry.path for entry in found[:_SHOWN]],
        )
    return sorted(found, key=lambda entry: entry.project != project)


def check_holds(entry: Entry, old_text: str) -> None:
    """Refuse an id and an `old_text` that disagree, since one of them is a mistake."""
    if not any(quoted in entry.text for quoted in _quoted(old_text)):
        raise VaultError(
            "The entry with that id does not hold old_text. Give only the one that you mean. "
            f"The entry reads:\n{defused(entry.text)}"
        )


def _quoted(old_text: str) -> tuple[str, str]:
    """The line that counts, with and without the prefix of a search result."""
    line = next((line.strip() for line in old_text.splitlines() if line.strip()), "")
    if not line:
        raise VaultError("old_text is blank. Give some of the entry's text, or its id.")
    return line, _HIT_PREFIX.sub("", line, count=1).strip() or line


def check_whole(entry: Entry, old_text: str, content: str) -> None:
    """Refuse a replacement that was meant for `old_text` alone and would drop the rest of the entry."""
    quoted = (_HIT_PREFIX.sub("", line.strip(), count=1) for line in old_text.splitlines())
    if drops_the_rest(entry.text, filter(None, quoted), content):
        raise VaultError(
            "content replaces the whole entry, and this would drop the rest of it. Send the full new text, "
            f"or pass id {entry.id} to replace it as given. The entry reads:\n{defused(entry.text)}",
            id=entry.id,
        )
