"""Renaming the paths of a tree that this disk cannot tell apart, such as Notes.md and notes.md."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from vault_memory.git.file_names import folded
from vault_memory.git.objects import Tree
from vault_memory.store.format import layout, skill_file

SameName = Callable[[str, str], bool]
"""Returns whether the disk treats two names as the same."""


def renames(tree: Tree, here: Iterable[str], same_name: SameName) -> dict[str, str | None]:
    """Map each clashing path to its new path, or to None if the file that it clashes with is identical.

    Paths that are already on disk (`here`) keep their names. Clashing folders are combined, unless they
    are different projects or skills.
    """
    names = {*layout.TOP_FOLDERS, *tree, *layout.folders_above(*tree)}
    if len({*map(folded, names)}) == len(names):
        return {}
    on_disk = {name for path in here for name in (path, *layout.folders_above(path))}
    placed = dict(_Renamer(tree, on_disk, same_name).place("", [*tree]))
    return {path: placed.get(path) for path in tree if placed.get(path) != path}


def numbered(name: str, is_taken: Callable[[str], bool], *, is_folder: bool = False) -> str:
    """Return the first unused name of name-2, name-3 and so on. A file keeps its extension."""
    suffix = "" if is_folder else PurePosixPath(name).suffix
    others = (f"{name.removesuffix(suffix)}-{number}{suffix}" for number in itertools.count(2))
    return next(itertools.filterfalse(is_taken, others))


@dataclass
class _Child:
    """A file or folder inside the folder that is being laid out."""

    source: str  # its path in the tree
    name: str
    paths: list[str]  # the file itself, or all the files under the folder

    @property
    def is_file(self) -> bool:
        return self.paths == [self.source]


@dataclass(frozen=True)
class _Renamer:
    tree: Tree
    here: set[str]
    same_name: SameName

    def place(self, folder: str, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Pair each of `paths` with its place under `folder`, which is empty or ends with a slash."""
        # Every vault has the top folders on disk, even when they hold nothing.
        sources: dict[str, list[str]] = {} if folder else {name: [] for name in layout.TOP_FOLDERS}
        depth = folder.count("/") + 1
        for path in paths:
            sources.setdefault("/".join(path.split("/")[:depth]), []).append(path)
        children = [_Child(source, source.rpartition("/")[2], under) for source, under in sources.items()]
        taken = {folded(child.name) for child in children}
        placed: dict[str, list[_Child]] = defaultdict(list)
        for child in sorted(children, key=self._rank):
            name, alike = child.name, placed[folded(child.name)]
            clash = next((c for c in alike if c.name == name or self.same_name(c.name, name)), None)
            if clash and self._can_combine(clash, child):
                clash.paths += [] if child.is_file else child.paths
                continue
            if clash:
                child.name = numbered(child.name, lambda n: folded(n) in taken, is_folder=not child.is_file)
                taken.add(folded(child.name))
            placed[folded(child.name)].append(child)
        for child in itertools.chain.from_iterable(placed.values()):
            if child.is_file:
                yield child.source, folder + child.name
            else:
                yield from self.place(f"{folder}{child.name}/", child.paths)

    def _rank(self, child: _Child) -> tuple[bool, bool, bool, str]:
        """Rank clashing names; the first is kept. NFC is preferred because git on macOS lists that form."""
        is_standard = child.source in (*layout.TOP_FOLDERS, *layout.OWN_FILES)
        is_composed = unicodedata.is_normalized("NFC", child.name)
        return not is_standard, child.source not in self.here, not is_composed, child.source

    def _can_combine(self, first: _Child, second: _Child) -> bool:
        if first.is_file or second.is_file:
            return self.tree.get(first.source) == self.tree.get(second.source)
        for name in (layout.PROJECT_FILE, skill_file.FILE):
            one, other = (self.tree.get(f"{child.source}/{name}") for child in (first, second))
            if one and other and one != other:
                return False
        return True
