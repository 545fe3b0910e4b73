"""Renaming the paths of a tree that this disk would take for one, such as Notes.md and notes.md."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from vault_memory.git.file_names import folded
from vault_memory.git.objects import Tree
from vault_memory.store.format import layout, skill_file
from vault_memory.store.write.swaps import folders_above

Confuses = Callable[[str, str], bool]
"""Tells whether the disk takes two names for one."""


def renames(tree: Tree, here: Iterable[str], confuses: Confuses) -> dict[str, str | None]:
    """Map each path that must give way to its new path, or to None if a twin has the same bytes.

    Names that are `here` already stay. Folders become one, unless each is a whole project or skill.
    """
    names = {*layout.TOP_FOLDERS, *_with_folders(tree)}
    if len({*map(folded, names)}) == len(names):
        return {}
    placed = dict(_Renamer(tree, _with_folders([*here]), confuses).place("", [*tree]))
    return {path: placed.get(path) for path in tree if placed.get(path) != path}


def numbered(name: str, is_taken: Callable[[str], bool], *, is_folder: bool = False) -> str:
    """Give the first free one of name-2, name-3 and so on. A file keeps its extension."""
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
    confuses: Confuses

    def place(self, folder: str, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Pair each of `paths` with its place under `folder`, which is empty or ends with a slash."""
        # Every vault has the top folders on disk, even when they hold nothing.
        sources: dict[str, list[str]] = {} if folder else {name: [] for name in layout.TOP_FOLDERS}
        depth = folder.count("/") + 1
        for path in paths:
            sources.setdefault("/".join(path.split("/")[:depth]), []).append(path)
        children = [_Child(source, source.rpartition("/")[2], under) for source, under in sources.items()]
        taken = {folded(child.name) for child in children}
        settled: dict[str, list[_Child]] = defaultdict(list)
        for child in sorted(children, key=self._rank):
            alike = settled[folded(child.name)]
            twin = next((c for c in alike if c.name == child.name or self.confuses(c.name, child.name)), None)
            if twin and self._are_one(twin, child):
                twin.paths += [] if child.is_file else child.paths
                continue
            if twin:
                child.name = numbered(child.name, lambda n: folded(n) in taken, is_folder=not child.is_file)
                taken.add(folded(child.name))
            settled[folded(child.name)].append(child)
        for child in itertools.chain.from_iterable(settled.values()):
            if child.is_file:
                yield child.source, folder + child.name
            else:
                yield from self.place(f"{folder}{child.name}/", child.paths)

    def _rank(self, child: _Child) -> tuple[bool, bool, bool, str]:
        """The first keeps its name. Git on macOS lists names composed, so that form is preferred."""
        is_standard = child.source in (*layout.TOP_FOLDERS, *layout.OWN_FILES)
        is_composed = unicodedata.is_normalized("NFC", child.name)
        return not is_standard, child.source not in self.here, not is_composed, child.source

    def _are_one(self, first: _Child, second: _Child) -> bool:
        if first.is_file or second.is_file:
            return self.tree.get(first.source) == self.tree.get(second.source)
        for name in (layout.PROJECT_FILE, skill_file.FILE):
            one, other = (self.tree.get(f"{child.source}/{name}") for child in (first, second))
            if one and other and one != other:
                return False
        return True


def _with_folders(paths: Collection[str]) -> set[str]:
    return {*paths, *folders_above(paths)}
