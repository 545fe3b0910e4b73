"""Changing git's index through private copies, which replace the real one only when a write is done."""

import shutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from vault_memory.base import records
from vault_memory.base.files import flush, rename
from vault_memory.base.git_plumbing import input_lines
from vault_memory.git import direct
from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import Repository


class IndexFile:
    """An index at a path of our own. Copy and install it only while holding the real index's lock."""

    def __init__(self, repository: Repository, path: Path) -> None:
        self.path = path
        self.env = {"GIT_INDEX_FILE": str(path)}
        self._repository = repository

    @classmethod
    def copy(cls, repository: Repository, path: Path) -> Self:
        path.with_suffix(".lock").unlink(missing_ok=True)  # a killed git may have left it
        if (index := repository.git_dir / "index").exists():
            shutil.copy2(index, path)  # with its time, by which git spots entries that it must reread
        return cls(repository, path)

    def install(self) -> None:
        """Make this the repository's index."""
        flush([self.path])
        rename(self.path, self._repository.git_dir / "index")

    def read_tree(self, commit: str | None) -> None:
        """Replace every entry with those of a commit. None leaves the index empty."""
        self._repository.git.read_tree(*(("--reset", commit) if commit else ("--empty",)), env=self.env)

    def write_tree(self) -> str:
        return str(self._repository.git.write_tree(env=self.env))

    def stage(self, changes: Mapping[str, tuple[str, str] | None]) -> None:
        """Set each path's object id and mode, whatever .gitattributes says. None removes a path."""
        no_id = "0" * len(direct.blob_id(b"", direct.object_format(self._repository.work_tree)))
        rows = [f"0 {no_id}\t{path}" for path, blob in changes.items() if blob is None]
        rows += [f"{blob[1]} {blob[0]}\t{path}" for path, blob in changes.items() if blob]
        self._update("--index-info", rows=rows)

    def reset(self, paths: Collection[str]) -> None:
        """Set these paths to what the head commit has."""
        names = input_lines(map(self._repository.spelling().for_git, paths), "\0")
        options = {"quiet": True, "pathspec_from_file": "-", "pathspec_file_nul": True}
        self._repository.git.reset(**options, istream=names, env=self.env)

    def refresh(self) -> None:
        """Record the files' sizes and times, so that a status need not read them again."""
        self._update("-q", "--refresh")

    def renew_caches(self) -> None:
        """Rebuild the index's caches, which remember the names of old files and old merges."""
        self._update("--clear-resolve-undo", "--no-untracked-cache")
        self.write_tree()

    def skip_worktree(self, paths: Collection[str]) -> None:
        listed = self._repository.git.ls_files(z=True, env=self.env).split("\0")
        self._update("--skip-worktree", "--stdin", rows=[path for path in listed if path in paths])

    def _update(self, *options: str, rows: Collection[str] = ()) -> None:
        self._repository.git.update_index(*options, z=True, istream=input_lines(rows, "\0"), env=self.env)


class PendingCommit:
    """A commit of exactly the bytes that were scanned, without what the user has staged."""

    def __init__(self, repository: Repository, scratch: Path, *, staged: bool) -> None:
        self._repository = repository
        self.next_index = self._commit_index = IndexFile.copy(repository, scratch / "next-index")
        if staged:
            self._commit_index = IndexFile.copy(repository, scratch / "commit-index")
            self._commit_index.read_tree(repository.head())

    def forget(self, paths: Collection[str]) -> None:
        """Remove paths, whatever flags they have, and even if a file of that name exists."""
        if paths:
            self._update(["--force-remove"], paths, self._repository.work_tree, lambda: None)

    def take(self, source: Path, paths: Collection[str], meanwhile: Callable[[], object]) -> None:
        """Stage files from `source`, a private folder laid out like the work tree. A missing one is deleted.

        So an editor that saves at the same moment cannot slip unscanned bytes in.
        """
        self._update(["--add", "--remove", "--replace"], paths, source, meanwhile)

    def commit(self, message: CommitMessage, meanwhile: Callable[[], object]) -> None:
        """Run the real `git commit`, hooks included. If `meanwhile` fails, git has no message and aborts."""
        env = message.identity | self._commit_index.env | {"VAULT_MEMORY_MESSAGE_SCANNED": "1"}
        options = {"quiet": True, "allow_empty": True, "cleanup": "verbatim", "file": "-"}
        text = str(replace(message, machine=self._repository.machine))
        self._repository.git.commit(**options, istream=_after(meanwhile, text.encode()), env=env)

    def _update(
        self, options: list[str], paths: Collection[str], source: Path, meanwhile: Callable[[], object]
    ) -> None:
        names = input_lines(map(self._repository.spelling().for_git, paths), "\0")
        for index in {self.next_index, self._commit_index}:
            self._repository.git(C=source, c="core.ignoreCase=false").update_index(
                *(*options, "-z", "--stdin"),
                istream=_after(meanwhile, names) if index is self.next_index else names,
                env=index.env | {"GIT_WORK_TREE": str(source)},
            )


def read_skipped_paths(repository: Repository) -> dict[str, str]:
    """Map each path that is in the head commit, but cannot be made on this disk, to the reason.

    Their absence is not a deletion. The skip-worktree bit tells git so, but that bit is lost whenever the
    index is rebuilt, so they are also listed in a file.
    """
    return records.read_json(repository.state.skipped, dict)


def save_skipped_paths(repository: Repository, reasons: Mapping[str, str]) -> None:
    if reasons != read_skipped_paths(repository):
        records.write_json(repository.state.skipped, dict(sorted(reasons.items())))


def mark_skipped_paths(repository: Repository) -> None:
    """Set the skip-worktree bit of every skipped path. Hold the index's lock."""
    if paths := read_skipped_paths(repository):
        index = IndexFile.copy(repository, repository.state.marked_index)
        index.skip_worktree(paths)
        index.install()


def _after(work: Callable[[], object], data: bytes) -> Callable[[], bytes]:
    """Return an input for git that first does `work`, so that the work overlaps git's start-up."""

    def produce() -> bytes:
        work()
        return data

    return produce
