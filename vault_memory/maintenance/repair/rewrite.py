"""Rewriting history around the objects that are lost for good, so that git can walk and push it again.

A commit keeps its message, author and date. A lost file or folder takes the version that the commit
before it had, so the change shows up in the next intact commit. A lost commit is left out.
"""

import os
import re

from vault_memory.maintenance.repair.graph import FOLDER, SUBMODULE, Graph, RawCommit, TreeItems

_SIGNATURE = re.compile(rb"^gpgsig.*\n(?: .*\n)*", re.MULTILINE)
_COMMIT_ID = re.compile(rb"\b[0-9a-f]{40,64}\b")


class Rewriter:
    def __init__(self, graph: Graph) -> None:
        self.lost_commits: set[str] = set()
        self.lost_paths: set[str] = set()
        self._graph = graph
        self._new: dict[str, str] = {}
        self._reparented: set[str] = set()  # the commits that were given another parent

    def rewrite(self, tip: str) -> str:
        """Return a replacement for `tip` that needs no missing object. An intact history keeps its ids."""
        pending = [tip]
        while pending:
            commit = self._graph.commits[pending[-1]]
            self._replace_lost_parents(pending[-1], commit)
            if waiting := [parent for parent in commit.parents if parent not in self._new]:
                pending += waiting
            else:
                name = pending.pop()
                self._new[name] = self._new.get(name) or self._repaired(name, commit)
        return self._new[tip]

    def _replace_lost_parents(self, name: str, commit: RawCommit) -> None:
        graph = self._graph
        for lost in [parent for parent in commit.parents if parent not in graph.commits]:
            self.lost_commits.add(lost)
            self._reparented.add(name)
            substitute = graph.closest(graph.files(commit.tree), before=name)
            parents = (substitute if parent == lost else parent for parent in commit.parents)
            commit.parents = [*dict.fromkeys(filter(None, parents))]

    def _repaired(self, name: str, commit: RawCommit) -> str:
        graph, tree, parents = self._graph, commit.tree, [self._new[parent] for parent in commit.parents]
        if graph.missing_under(tree):
            earlier = graph.tree_items(graph.commits[parents[0]].tree) if parents else {}
            tree = graph.store_tree(self._repaired_tree(tree, earlier, ""))
        if (tree, parents) == (commit.tree, commit.parents) and name not in self._reparented:
            return name
        header, gap, message = commit.rest.partition(b"\n\n")
        # An undo names the commits that it reversed.
        message = _COMMIT_ID.sub(lambda old: self._new.get(old[0].decode(), "").encode() or old[0], message)
        return graph.store_commit(RawCommit(tree, parents, _SIGNATURE.sub(b"", header + gap) + message))

    def _repaired_tree(self, tree: str, earlier: TreeItems, prefix: str) -> TreeItems:
        graph = self._graph
        if tree not in graph.types:
            self.lost_paths.add(prefix or "./")
            return earlier
        repaired: TreeItems = {}
        for name, (mode, child) in graph.tree_items(tree).items():
            path, old = prefix + os.fsdecode(name), earlier.get(name)
            if mode == SUBMODULE or not graph.missing_under(child):
                repaired[name] = mode, child
            elif mode == FOLDER:
                inside = graph.tree_items(old[1]) if old and old[0] == FOLDER else {}
                if inside := self._repaired_tree(child, inside, f"{path}/"):
                    repaired[name] = mode, graph.store_tree(inside)
            else:
                self.lost_paths.add(path)
                repaired |= {name: old} if old else {}
        return repaired
