"""History as far as it can be read. Git's own walks stop at the first missing object."""

import hashlib
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from vault_memory.base.files import replace_file
from vault_memory.git import direct
from vault_memory.git.objects import Objects
from vault_memory.git.remote import MERGED
from vault_memory.git.repository import Repository
from vault_memory.maintenance.repair import objects
from vault_memory.maintenance.repair.git_files import read

FOLDER, SUBMODULE = b"40000", b"160000"

TreeItems = dict[bytes, tuple[bytes, str]]
"""A tree: each name, with its mode and id."""

_PARSED_TREES = 512
_CANDIDATES = 50  # how far back from each head to look for the closest commit


@dataclass
class RawCommit:
    tree: str
    parents: list[str]
    rest: bytes  # from the author's line on

    @property
    def is_proposal(self) -> bool:
        return b"\nAction: propose\n" in self.rest


class Graph:
    """The commits and trees that exist. Create it after removing damaged objects, and after adding any."""

    def __init__(self, repository: Repository, fetched: Iterable[str] = ()) -> None:
        """`fetched` are the objects that the repair itself took from the remote."""
        self._objects, self._algorithm = Objects(repository), direct.object_format(repository.work_tree)
        self._item = re.compile(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % hashlib.new(self._algorithm).digest_size)
        self.types = objects.object_types(repository)
        self.commits = {name: _parse_commit(data) for name, data in self._read_all("commit")}
        for name in self.commits.keys() & set(os.fsdecode(read(repository.git_dir / "shallow")).split()):
            self.commits[name].parents = []  # a shallow clone never had them
        self._tagged = {name: data.split()[1].decode() for name, data in self._read_all("tag")}
        self._trees = dict(self._read_all("tree"))  # unparsed, which takes a tenth of the memory
        self.tree_items = lru_cache(maxsize=_PARSED_TREES)(self._parse_tree)
        self._missing_under: dict[str, frozenset[str]] = {}
        refs = self._objects.refs()
        self._merged = [refs[MERGED]] if MERGED in refs else []
        tracked = (tip for name, tip in refs.items() if name.startswith("refs/remotes/"))
        self._from_remote = {*fetched, *self.ancestors(tracked)}

    def missing(self, tips: Iterable[str]) -> set[str]:
        """Return the objects that these tips need and the repository lacks."""
        found: set[str] = set()
        for name in self.ancestors(self._tagged.get(tip, tip) for tip in tips):
            found |= self.missing_under(self.commits[name].tree if name in self.commits else name)
        return found

    def missing_under(self, name: str) -> frozenset[str]:
        """Return the missing objects at or under a tree or a blob."""
        if name not in self._missing_under:
            own = frozenset(() if name in self.types else (name,))
            items = self.tree_items(name).values() if name in self._trees else ()
            suspects = (child for mode, child in items if self._may_lack(mode, child))
            self._missing_under[name] = own.union(*map(self.missing_under, suspects))
        return self._missing_under[name]

    def ancestors(self, tips: Iterable[str]) -> Iterator[str]:
        """Yield the tips and their ancestors, nearest first, down to and including any that is missing."""
        queue = list(dict.fromkeys(tips))
        seen = set(queue)
        for name in queue:
            yield name
            for parent in self.commits[name].parents if name in self.commits else ():
                if parent not in seen:
                    seen.add(parent)
                    queue.append(parent)

    def closest(self, files: Mapping[str, str], *, before: str | None = None) -> str | None:
        """Find the commit whose files differ least from these, or None if an empty history is closer.

        With `before`, that commit and its descendants are left out. A tie goes against a commit that
        may only have been fetched: building on it would revert another machine's change.
        """
        fetched_only = self._from_remote.difference(self.ancestors(self._merged))

        def distance(name: str | None) -> tuple[int, bool]:
            theirs = self.files(self.commits[name].tree) if name else {}
            return len(differing(files, theirs)), name in fetched_only

        return min([*self._candidates(before), None], key=distance)

    def _candidates(self, before: str | None) -> list[str]:
        """Return the newest commits of each line of history, newest first."""
        children = defaultdict(list)
        for name, commit in self.commits.items():
            for parent in commit.parents:
                children[parent].append(name)
        excluded = {name for name, commit in self.commits.items() if commit.is_proposal}
        later = [before] if before else []
        while later:
            excluded.add(name := later.pop())
            later += [child for child in children[name] if child not in excluded]
        heads = [
            name for name in self.commits if name not in excluded and excluded.issuperset(children[name])
        ]
        # Going back before the last sync would make the next one merge its changes a second time.
        merged = [name for name in self._merged if name in self.commits and name not in excluded]
        too_old = set(self.ancestors(merged)).difference(merged)
        near = dict.fromkeys(name for head in heads for name in islice(self.ancestors([head]), _CANDIDATES))
        return [name for name in (*near, *merged) if name in self.commits and name not in too_old]

    def files(self, tree: str, prefix: str = "") -> dict[str, str]:
        """Map each path that can be found under a tree to its blob."""
        found: dict[str, str] = {}
        for name, (mode, child) in self.tree_items(tree).items():
            path = prefix + os.fsdecode(name)
            found |= self.files(child, f"{path}/") if mode == FOLDER else {path: child}
        return found

    def store_tree(self, items: TreeItems) -> str:
        rows = sorted(items.items(), key=lambda row: row[0] + b"/" * (row[1][0] == FOLDER))
        data = b"".join(b"%b %b\0%b" % (mode, name, bytes.fromhex(child)) for name, (mode, child) in rows)
        tree = self._store("tree", data)
        self._trees[tree] = data
        # The tree may be one that was missing, if the repair has happened to recreate it.
        if self._missing_under.pop(tree, None):
            self.tree_items.cache_clear()
        return tree

    def store_commit(self, commit: RawCommit) -> str:
        header = "".join([f"tree {commit.tree}\n", *(f"parent {parent}\n" for parent in commit.parents)])
        name = self._store("commit", header.encode() + commit.rest)
        self.commits[name] = commit
        return name

    def _store(self, kind: str, data: bytes) -> str:
        """Write a loose object. A git process for each would take minutes on a long history."""
        content = b"%b %d\0%b" % (kind.encode(), len(data), data)
        name = hashlib.new(self._algorithm, content).hexdigest()
        if name not in self.types:
            file = self._objects.repository.git_dir / "objects" / name[:2] / name[2:]
            replace_file(file, zlib.compress(content), 0o444)
            self.types[name] = kind
        return name

    def _read_all(self, kind: str) -> Iterator[tuple[str, bytes]]:
        return self._objects.read_many([name for name, found in self.types.items() if found == kind])

    def _parse_tree(self, tree: str) -> TreeItems:
        rows = self._item.findall(self._trees.get(tree, b""))
        return {name: (mode.lstrip(b"0"), child.hex()) for mode, name, child in rows}

    def _may_lack(self, mode: bytes, child: str) -> bool:
        return mode == FOLDER or (mode != SUBMODULE and child not in self.types)


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def _parse_commit(data: bytes) -> RawCommit:
    header, author, rest = data.partition(b"\nauthor ")
    tree, *parents = header.decode().split()[1::2]
    return RawCommit(tree, parents, author[1:] + rest)
