"""Restoring lost history: from the files, then from the remote, and as a last resort by rewriting it."""

from collections.abc import Generator
from contextlib import suppress

from vault_memory.base.errors import VaultError
from vault_memory.base.git_plumbing import GitError
from vault_memory.base.text import listed, plural
from vault_memory.git import remote, repack
from vault_memory.git.network import RemoteError
from vault_memory.git.objects import SUBMODULE, Objects
from vault_memory.git.repository import Repository
from vault_memory.history import origin
from vault_memory.maintenance.repair import git_files, objects
from vault_memory.maintenance.repair.graph import Graph, differing
from vault_memory.maintenance.repair.rewrite import Rewriter
from vault_memory.maintenance.repair.steps import Backups, Findings, State
from vault_memory.store import Store
from vault_memory.store.write.writer import exclusive
from vault_memory.sync.connection import sync_lock


class HistoryRepair:
    """One repair of history. It takes the locks itself, and releases the write lock to contact the remote."""

    def __init__(self, store: Store, backups: Backups, *, may_be_behind: bool) -> None:
        self.lost_changes = False  # whether the files may hold changes that HEAD no longer has
        self._store, self._backups, self._may_be_behind = store, backups, may_be_behind
        self._repository = Repository(store.vault.root)
        self._objects = Objects(self._repository)
        self._fetched: set[str] = set()

    def run(self) -> Findings:
        with sync_lock(self._store), repack.paused(self._repository):
            with exclusive(self._store.vault):
                yield from objects.remove_damaged(self._repository, self._backups)
                graph = yield from self._restore_from_files(Graph(self._repository))
            if graph.missing(self._tips().values()) or not self._tip():
                yield from self._restore_from_remote(graph)
            with exclusive(self._store.vault):
                graph = Graph(self._repository, self._fetched)
                before = self._tree(graph)
                yield from self._repair_tip(graph)
                # The objects that came back may refer to more that are missing.
                graph = yield from self._restore_from_files(graph)
                yield from self._rewrite(graph)
                self.lost_changes = self._tree(graph) != before or before is None or self._index_is_ahead()
                if self.lost_changes or self._index_lacks_objects(graph):
                    yield from git_files.rebuild_index(self._repository, self._backups)
                if objects.fsck_errors(self._repository):
                    self._prune_reflogs()

    def _restore_from_files(self, graph: Graph) -> Generator[tuple[State, str], None, Graph]:
        """Restore what the index and the files can supply, and return the graph as it is afterwards."""
        if not (before := graph.missing(self._tips().values())):
            return graph
        objects.restore_from_index(self._repository)
        objects.restore_from_files(self._repository, before)
        if found := before.intersection(objects.object_types(self._repository)):
            yield "repaired", f"restored {plural(len(found), 'object')} from the files"
        return Graph(self._repository, self._fetched)

    def _restore_from_remote(self, graph: Graph) -> Findings:
        if not (source := remote.configured(self._store.vault.root)):
            return
        tips = self._tips()
        try:
            seconds = self._store.config.sync_timeout_ms / 1000
            self._fetched = objects.restore_from_remote(self._repository, source, seconds)
        except RemoteError as error:
            # To rewrite commits that other machines have would split the history for good.
            if graph.missing(tip for name, tip in tips.items() if name.startswith("refs/remotes/")):
                raise VaultError(
                    "History is damaged, and the remote has what is missing. Your files are intact. "
                    "Run `vault-memory doctor` again when it can be reached. If it is gone for good, first "
                    f"run `git remote remove {source.name}` in {self._store.vault.root}.\n{error}"
                ) from error
        if found := graph.missing(tips.values()) & self._fetched:
            yield "repaired", f"restored {plural(len(found), 'object')} from the remote"

    def _repair_tip(self, graph: Graph) -> Findings:
        """Point a branch that is lost, or may be behind, at the commit that is closest to the files."""
        tip, branch = self._tip(), self._branch()
        if tip in graph.commits and not self._may_be_behind:
            return
        on_disk = objects.files_on_disk(self._repository)
        found = graph.closest(on_disk)
        if tip in graph.commits and not (found and _files_have_reached(graph, on_disk, tip, found)):
            return
        if found or tip:
            self._objects.set_refs({branch: found})
        if not found:
            for name in ("HEAD", branch):  # to a write, a reflog without a branch means damage
                self._backups.remove(self._repository.git_dir / "logs" / name)
            yield "warning", "no commit could be brought back, so history starts anew from your files"
            return
        yield "repaired", f"{branch} points at {found[:8]} now, the commit that is closest to your files"
        if tip and tip not in graph.commits:
            yield "warning", f"the last commit, {tip[:8]}, is lost. Your files still have what it changed"

    def _rewrite(self, graph: Graph) -> Findings:
        rewriter, guard, moved = Rewriter(graph), self._store.guard, dict[str, str | None]()
        damaged = {name: tip for name, tip in self._tips().items() if graph.missing([tip])}
        for name, tip in damaged.items():
            is_branch = name == "HEAD" or name.startswith("refs/heads/")
            moved[name] = rewriter.rewrite(tip) if is_branch and tip in graph.commits else None
            is_set_by_sync = name.startswith(("refs/remotes/", "refs/vault-memory/"))
            if not (moved[name] or is_set_by_sync):
                yield "warning", f"{guard.safe_name(name)} could not be brought back. It pointed at {tip[:8]}"
        if not moved:
            return
        self._objects.set_refs(moved)
        paths = [*map(guard.safe_name, sorted(rewriter.lost_paths))]
        losses = [f"{plural(lost, 'commit')} or more"] if (lost := len(rewriter.lost_commits)) else []
        losses += [f"a version of {listed(paths)}"] if paths else []
        if losses:
            yield "repaired", "rewrote history around what is lost, so later commits have new ids"
            yield "warning", f"could not bring back {' and '.join(losses)}. No file was changed"

    def _prune_reflogs(self) -> None:
        """Drop the entries that lead to missing objects, which would fail every later check."""
        with suppress(VaultError):  # what git cannot read is lost anyway
            origin.remember(self._repository)
        for log in (self._repository.git_dir / "logs").rglob("*"):
            self._backups.keep(log)
        never = ("--expire=never", "--expire-unreachable=never")
        self._repository.run("reflog", "expire", "--stale-fix", *never, "--all")

    def _index_is_ahead(self) -> bool:
        """Return whether a branch that fell behind has changes that look staged, which no write commits."""
        if not (self._may_be_behind and (self._repository.git_dir / "index").exists()):
            return False
        return bool(self._repository.run("diff-index", "--cached", "--name-only", "HEAD", "--"))

    def _index_lacks_objects(self, graph: Graph) -> bool:
        try:
            entries = [entry for _, entry in self._repository.index_listing()]
        except GitError:
            return True
        return any(entry.mode != SUBMODULE and entry.blob not in graph.types for entry in entries)

    def _branch(self) -> str:
        return self._repository.attempt("symbolic-ref", "--quiet", "HEAD").stdout or "HEAD"

    def _tip(self) -> str | None:
        """Return the id that HEAD names, whether or not that commit exists."""
        return self._repository.attempt("rev-parse", "--verify", "--quiet", "HEAD").stdout or None

    def _tips(self) -> dict[str, str]:
        tip = self._tip()
        return self._objects.refs() | ({self._branch(): tip} if tip else {})

    def _tree(self, graph: Graph) -> str | None:
        commit = graph.commits.get(self._tip() or "")
        return commit.tree if commit else None


def _files_have_reached(graph: Graph, on_disk: dict[str, str], tip: str, later: str) -> bool:
    """Return whether the files have all the changes of `later`. If not, moving there would revert some."""
    old, new = (graph.files(graph.commits[commit].tree) for commit in (tip, later))
    touched = differing(old, on_disk)
    is_closer = len(differing(new, on_disk)) < len(touched)
    return is_closer and differing(old, new) <= touched and tip in graph.ancestors([later])
