"""Committing exactly the bytes that were scanned, and nothing that the user has staged."""

import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import Repository, nul_separated


class PendingCommit:
    """A commit prepared in copies of the index. Use it while holding the index's lock."""

    def __init__(self, repository: Repository, scratch: Path, *, staged: bool) -> None:
        self._repository = repository
        self.next_index = copy_of_index(repository, scratch / "next-index")
        self._commit_index = (
            copy_of_index(repository, scratch / "commit-index") if staged else self.next_index
        )
        if staged:
            tree = ("--reset", "HEAD") if repository.head() else ("--empty",)
            repository.run("read-tree", *tree, env={"GIT_INDEX_FILE": str(self._commit_index)})

    def forget(self, paths: Collection[str]) -> None:
        """Remove paths, whatever flags they have, and whatever file answers to their names."""
        if paths:
            self._update("--force-remove", paths=paths)

    def take(self, source: Path, paths: Collection[str], meanwhile: Callable[[], object]) -> None:
        """Take files from `source`, a private folder laid out like the work tree. A missing one is deleted.

        So an editor that saves meanwhile cannot slip unscanned bytes in.
        """
        self._update("--add", "--remove", "--replace", paths=paths, source=source, alongside=meanwhile)

    def commit(self, message: CommitMessage, meanwhile: Callable[[], object]) -> None:
        """Run the real `git commit`, hooks included. If `meanwhile` fails, git has no message and aborts."""
        variables = {"GIT_INDEX_FILE": str(self._commit_index), "VAULT_MEMORY_MESSAGE_SCANNED": "1"}
        self._repository.run(
            *("commit", "--quiet", "--allow-empty", "--cleanup=verbatim", "--file=-"),
            stdin=str(message).encode(),
            env=message.identity | variables,
            meanwhile=meanwhile,
        )

    def _update(
        self,
        *options: str,
        paths: Collection[str],
        source: Path | None = None,
        alongside: Callable[[], object] = lambda: None,
    ) -> None:
        spelling = self._repository.spelling()
        for index in {self.next_index, self._commit_index}:
            self._repository.run(
                *("update-index", *options, "-z", "--stdin"),
                stdin=nul_separated([*map(spelling.for_git, paths)]),
                env={
                    "GIT_INDEX_FILE": str(index),
                    "GIT_WORK_TREE": str(source or self._repository.work_tree),
                },
                settings=("core.ignoreCase=false",),
                meanwhile=alongside if index == self.next_index else lambda: None,
            )


def just_committed(repository: Repository) -> str:
    head = repository.head_on_disk() or repository.head()
    assert head
    return head


def copy_of_index(repository: Repository, copy: Path) -> Path:
    index = repository.git_dir / "index"
    if index.exists():
        shutil.copy2(index, copy)  # with its time, by which git spots entries that it must reread
    return copy
