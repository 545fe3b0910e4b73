"""Changing files and committing them as one step, whatever stops us half way.

Everything that needs disk space is written to a private folder first. The work tree then changes
by renames alone, and is put back by renames alone. The commit is the point of no return: whoever
finds the folder later rolls the change back if HEAD has not moved, and finishes it if it has.
"""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from vault_memory.errors import VaultError
from vault_memory.files import write_durably
from vault_memory.git.commit import PendingCommit
from vault_memory.git.message import Message
from vault_memory.git.repository import Repository, Status, nul_separated
from vault_memory.store import layout
from vault_memory.store.worktree import WorkTree


class ChangedMeanwhileError(VaultError):
    """Someone saved a file between our reading it and our writing it."""


@dataclass(frozen=True)
class Change:
    """A file's bytes on disk now, and in the commit. None means that there is no file."""

    old: bytes | None
    new: bytes | None


class Journal:
    """Use it only under the vault's write lock."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tree = WorkTree(repository.work_tree)
        self._folder = repository.git_dir / "vault-memory" / "journal"
        self._record = self._folder / "record.json"

    def apply(self, changes: Mapping[str, Change], message: Message, status: Status) -> str:
        """Make the changes and give the commit, or leave the old bytes. Hold the index's lock."""
        edits = {path: change for path, change in changes.items() if change.old != change.new}
        try:
            self._prepare(changes)
            new = self._folder / "new"
            pending = PendingCommit(
                self._repository, self._folder, new, [*changes], staged=bool(status.staged)
            )
            self._write_record(status.head, changes)
            # Additions go first, so that a moved entry is never in neither place.
            for path, change in sorted(edits.items(), key=lambda item: item[1].new is None):
                self._swap(path, change)
            pending.commit(message)
        except BaseException:
            self.recover()
            raise
        # The commit exists. If tidying up fails, the next writer does it.
        with suppress(OSError):
            pending.publish_index()
            self._discard()
        head = self._repository.head()
        assert head
        return head

    def recover(self) -> bool:
        """Finish or roll back a change that was cut short, and say whether there was one."""
        interrupted = self._record.exists()
        if interrupted:
            record = json.loads(self._record.read_bytes())
            if self._repository.head() == record["head"]:
                self._roll_back(record["files"])
            else:
                self._catch_up_index([*record["files"]])
        self._discard()
        return interrupted

    def _prepare(self, changes: Mapping[str, Change]) -> None:
        (self._folder / "new").mkdir(parents=True)
        for path, change in changes.items():
            place = self._tree.locate(path)
            mode = place.stat().st_mode & 0o777 if place.is_file() else 0o600
            # Bytes that are only being committed are already safe in the work tree.
            write = write_durably if change.old != change.new else _write_quickly
            if change.new is not None:
                write(self._folder / "new" / path, change.new, mode)
            if change.old is not None and change.old != change.new:
                write(self._folder / "old" / path, change.old, mode)

    def _write_record(self, head: str | None, changes: Mapping[str, Change]) -> None:
        files = {path: [_digest(change.old), _digest(change.new)] for path, change in changes.items()}
        draft = self._record.with_suffix(".draft")
        write_durably(draft, json.dumps({"head": head, "files": files}).encode())
        draft.replace(self._record)

    def _swap(self, path: str, change: Change) -> None:
        if self._tree.read(path) != change.old:
            raise ChangedMeanwhileError(
                f"{path} keeps changing. Close whatever is writing it, then try again."
            )
        self._put(path, None if change.new is None else self._folder / "new" / path)

    def _roll_back(self, files: Mapping[str, list[str | None]]) -> None:
        for path, (old, new) in files.items():
            # A file that no longer holds what we wrote has been edited since, and is the owner's.
            with suppress(VaultError):
                if old != new and _digest(self._tree.read(path)) == new:
                    self._put(path, None if old is None else self._folder / "old" / path)

    def _put(self, path: str, source: Path | None) -> None:
        place = self._tree.locate(path)
        if source:
            place.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # an earlier recovery has already put it back
                source.replace(place)
            return
        place.unlink(missing_ok=True)
        with suppress(OSError):  # the first folder that is not empty ends the tidying
            for folder in Path(path).parents:
                if folder.name and folder.as_posix() not in layout.TOP_FOLDERS:
                    (self._tree.root / folder).rmdir()

    def _catch_up_index(self, paths: list[str]) -> None:
        index, copy = self._repository.git_dir / "index", self._folder / "recovered-index"
        copy.with_suffix(".lock").unlink(missing_ok=True)
        if index.exists():
            shutil.copy2(index, copy)
        self._repository.run(
            *("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"),
            stdin=nul_separated(paths),
            env={"GIT_INDEX_FILE": str(copy)},
        )
        copy.replace(index)

    def _discard(self) -> None:
        self._record.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)


def _write_quickly(path: Path, data: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    path.chmod(mode)


def _digest(data: bytes | None) -> str | None:
    return None if data is None else sha256(data).hexdigest()
