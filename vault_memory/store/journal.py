"""Changing files and committing them as one step, whatever stops us half way.

Everything that needs disk space is written to a private folder first. The work tree then changes
by renames alone, and is put back by renames alone. The commit is the point of no return: whoever
finds the folder later rolls the change back if HEAD has not moved, and finishes it if it has.
"""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from vault_memory.errors import VaultError
from vault_memory.files import write_durably
from vault_memory.git.commit import PendingCommit, copy_of_index, just_committed
from vault_memory.git.message import Message
from vault_memory.git.objects import EXECUTABLE, LINK, Blob, stage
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
    mode: str | None = None  # as git spells it; None keeps the file's permissions

    @property
    def is_edit(self) -> bool:
        return self.old != self.new or self.mode is not None


class Journal:
    """Use it only under the vault's write lock."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tree = WorkTree(repository.work_tree)
        self._folder = repository.git_dir / "vault-memory" / "journal"
        self._record = self._folder / "record.json"

    def apply(
        self, changes: Mapping[str, Change], message: Message, status: Status, meanwhile: Callable[[], object]
    ) -> str:
        """Make the changes and give the commit, or leave the old bytes. Hold the index's lock.

        `meanwhile` runs while git and its hooks do, with the new files in place.
        """
        with self._attempt(changes):
            new = self._folder / "new"
            pending = PendingCommit(
                self._repository, self._folder, new, [*changes], staged=bool(status.staged)
            )
            self._swap_all(status.head, changes)
            pending.commit(message, meanwhile)
        self._finish(pending.next_index)
        return just_committed(self._repository)

    def advance(
        self, changes: Mapping[str, Change], blobs: Mapping[str, Blob | None], head: str, commit: str
    ) -> None:
        """Move from `head` to a commit that exists already and has these `blobs`. Hold the index's lock."""
        with self._attempt(changes):
            index = copy_of_index(self._repository, self._folder / "next-index")
            stage(self._repository, index, blobs)
            self._swap_all(head, changes)
            # Without the new files' times, every later status would read them again.
            self._repository.run("update-index", "-q", "--refresh", env={"GIT_INDEX_FILE": str(index)})
            self._repository.run("update-ref", "-m", "vault-memory: advance", "HEAD", commit, head)
        self._finish(index)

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

    @contextmanager
    def _attempt(self, changes: Mapping[str, Change]) -> Iterator[None]:
        try:
            (self._folder / "new").mkdir(parents=True)
            for path, change in changes.items():
                self._prepare(path, change)
            yield
        except BaseException:
            self.recover()
            raise

    def _finish(self, index: Path) -> None:
        # The commit exists. If tidying up fails, the next writer does it.
        with suppress(OSError):
            index.replace(self._repository.git_dir / "index")
            self._discard()

    def _prepare(self, path: str, change: Change) -> None:
        place = _place(self._tree, path) if change.old is not None else None
        was_link = bool(place and place.is_symlink())
        mode = place.stat().st_mode & 0o777 if place and not was_link and place.is_file() else 0o600
        new_mode = {None: mode, EXECUTABLE: mode | 0o100}.get(change.mode, mode & ~0o111)
        # Bytes that are only being committed are already safe in the work tree.
        write = write_durably if change.is_edit else _write_quickly
        if change.new is not None:
            (_write_link if change.mode == LINK else write)(self._folder / "new" / path, change.new, new_mode)
        if change.old is not None and change.is_edit:
            (_write_link if was_link else write)(self._folder / "old" / path, change.old, mode)

    def _swap_all(self, head: str | None, changes: Mapping[str, Change]) -> None:
        # Additions go first, so that a moved entry is never in neither place.
        added = [path for path, change in changes.items() if change.new is not None]
        removed = [path for path, change in changes.items() if change.new is None]
        order = dict.fromkeys([*clashing(removed, added), *added, *removed])
        files = {path: [_digest(changes[path].old), _digest(changes[path].new)] for path in order}
        draft = self._record.with_suffix(".draft")
        write_durably(draft, json.dumps({"head": head, "files": files}).encode())
        draft.replace(self._record)
        for path in order:
            if changes[path].is_edit:
                self._swap(path, changes[path])

    def _swap(self, path: str, change: Change) -> None:
        if on_disk(self._tree, path) != change.old:
            raise ChangedMeanwhileError(
                f"{path} keeps changing. Close whatever is writing it, then try again."
            )
        self._put(path, None if change.new is None else self._folder / "new" / path)

    def _roll_back(self, files: Mapping[str, list[str | None]]) -> None:
        for path, (old, new) in reversed([*files.items()]):
            # A file that no longer holds what we wrote has been edited since, and is the owner's.
            with suppress(VaultError):
                if old != new and _digest(on_disk(self._tree, path)) == new:
                    self._put(path, None if old is None else self._folder / "old" / path)

    def _put(self, path: str, source: Path | None) -> None:
        place = _place(self._tree, path)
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
        copy = copy_of_index(self._repository, self._folder / "recovered-index")
        copy.with_suffix(".lock").unlink(missing_ok=True)
        self._repository.run(
            *("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"),
            stdin=nul_separated(paths),
            env={"GIT_INDEX_FILE": str(copy)},
        )
        copy.replace(self._repository.git_dir / "index")

    def _discard(self) -> None:
        self._record.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)


def on_disk(tree: WorkTree, path: str) -> bytes | None:
    """Give what git would store for a path: a file of any size, or where a link points."""
    place = _place(tree, path)
    if place.is_symlink():
        return os.readlink(os.fsencode(place))  # noqa: PTH115  (pathlib would tidy the target)
    return place.read_bytes() if place.is_file() else None


def clashing(paths: Collection[str], others: Collection[str]) -> list[str]:
    """Give the `paths` that cannot be on disk beside `others`: file against folder, or alike but for case."""
    if not paths or not others:
        return []
    files = {other.casefold() for other in others}
    taken = files | {folder for file in files for folder in _folders(file)}
    return [p for p in paths if p.casefold() in taken or not files.isdisjoint(_folders(p.casefold()))]


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _place(tree: WorkTree, path: str) -> Path:
    """Like `locate`, except that the last part may be a link, which is then the thing meant."""
    folder, _, name = path.rpartition("/")
    place = (tree.locate(folder) if folder else tree.root) / name
    return place if place.is_symlink() and name.lower() != ".git" else tree.locate(path)


def _write_link(path: Path, target: bytes, _mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.fsdecode(target))


def _write_quickly(path: Path, data: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    path.chmod(mode)


def _digest(data: bytes | None) -> str | None:
    return None if data is None else sha256(data).hexdigest()
