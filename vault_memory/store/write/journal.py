"""Changing files and committing them as one step, whatever interrupts it.

Everything that needs disk space is written to a private folder first. The work tree then changes
by renames alone, and is put back by renames alone. The commit is the point of no return: whoever
finds the folder later rolls the change back if HEAD lacks it, and finishes it if not.

For a power cut, each step is on the disk before the next begins: the folder, the work tree, the
commit, the index. Only then is the folder removed.
"""

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush, remove, remove_tree, rename, replace_file
from vault_memory.base.git_plumbing import GitError
from vault_memory.base.paths import VaultPaths
from vault_memory.git import durability
from vault_memory.git.index import IndexFile, PendingCommit, mark_skipped_paths
from vault_memory.git.message import CommitMessage
from vault_memory.git.objects import EXECUTABLE, LINK, Blob, Objects
from vault_memory.git.repository import Repository, Status
from vault_memory.store.format.layout import folders_above
from vault_memory.store.worktree import WorkTree
from vault_memory.store.write import kept, swaps
from vault_memory.store.write.swaps import Content, FileSwap, clashing, digest, on_disk


class ChangedMeanwhileError(VaultError):
    """Someone saved a file after the transaction read it and before it was written."""

    @classmethod
    def of(cls, path: str) -> "ChangedMeanwhileError":
        return cls(f"{path} keeps changing. Close whatever is writing it, then try again.")


@dataclass(frozen=True)
class _Record:
    head: str | None  # before the change
    files: dict[str, list[str | None]]  # the old and new digests, in the order of the swaps
    commit: str | None = None  # set if the new bytes are in a commit already

    @property
    def edits(self) -> list[str]:
        return [path for path, (old, new) in self.files.items() if old != new]


class Journal:
    """The record and the copies of one write. Use it only under the vault's write lock."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tree = WorkTree(repository.work_tree)
        self._folder = repository.state.journal
        self._record = repository.state.journal_record
        self._unannounced = repository.state.unannounced

    def apply(
        self,
        changes: Mapping[str, FileSwap],
        message: CommitMessage,
        status: Status,
        meanwhile: Callable[[], object],
        flagged: Collection[str] = (),
    ) -> str:
        """Make the changes durably and return the commit, or leave the old bytes. Hold the index lock.

        `meanwhile` runs while git and its hooks do, with the new files in place.
        `flagged` are the paths that git has been told not to check for changes.
        """
        added, removed = swaps.added_and_removed(changes)
        stale_in_index = {*clashing(removed, added), *(path for path in flagged if path in changes)}

        def before_the_commit() -> None:
            self._flush_work_tree(changes, [path for path in added if not changes[path].is_edit])
            meanwhile()

        with self._attempt(changes):
            pending = PendingCommit(self._repository, self._folder, staged=bool(status.staged))
            pending.forget(stale_in_index)
            taken = [*(path for path in removed if path not in stale_in_index), *added]
            pending.take(self._folder / "new", taken, lambda: self._write_record(changes, status.head))
            self._swap_all(changes)
            pending.commit(message, before_the_commit)
        self._finish(pending.next_index)
        head = self._repository.head_on_disk() or self._repository.head()
        assert head
        return head

    def advance(
        self, changes: Mapping[str, FileSwap], blobs: Mapping[str, Blob | None], head: str, commit: str
    ) -> None:
        """Move from `head` to a commit that exists already and has these `blobs`. Hold the index's lock."""
        with self._attempt(changes):
            index = IndexFile.copy(self._repository, self._folder / "next-index")
            index.stage(blobs)
            durability.flush(self._repository)
            self._write_record(changes, head, commit)
            self._swap_all(changes)
            self._flush_work_tree([path for path, change in changes.items() if change.is_edit])
            # Without the new files' times, every later status would read them again.
            index.refresh()
            self._repository.move_head(head, commit)
        self._finish(index)

    def recover(self, vault: VaultPaths | None = None) -> bool:
        """Finish or roll back an interrupted change, and return whether there was one.

        Text that is rolled back is kept in `vault.kept`. Only a writer that reports its own failure omits it.
        """
        if not self._record.exists():
            self._discard()
            return False
        record = self._read_record()
        if record is None:
            # Which files were swapped is unknown, so they stay, and both of their versions are kept.
            self._keep(vault, {side: self._folder / side for side in ("old", "new")})
        else:
            durability.repair_tip(self._repository, record.head)
            if self._was_committed(record):
                self._reset_index([*record.files])
            else:
                self._roll_back(record, vault)
        durability.flush(self._repository)
        self._discard()
        flush([self._folder.parent])
        return True

    def pending_paths(self) -> Collection[str]:
        """Return the files of an unfinished change, which are not hand edits. This needs no lock."""
        with suppress(OSError):
            if record := self._read_record():
                return record.edits
        return ()

    def announcement(self) -> str | None:
        """Return a warning about what the last recovery kept, unless a write has reported it already."""
        with suppress(FileNotFoundError):
            folder = Path(os.fsdecode(self._unannounced.read_bytes()))
            if folder.exists():
                return f"An interrupted write has been rolled back. Its text is kept in {folder}."
        return None

    def mark_announced(self) -> None:
        self._unannounced.unlink(missing_ok=True)

    @contextmanager
    def _attempt(self, changes: Mapping[str, FileSwap]) -> Iterator[None]:
        try:
            (self._folder / "new").mkdir(parents=True)
            for path, change in changes.items():
                self._write_copies(path, change)
            yield
        except BaseException:
            self.recover()
            raise

    def _finish(self, index: IndexFile) -> None:
        durability.flush(self._repository)
        # The commit is safe. If cleaning up fails, the next writer does it.
        with suppress(OSError):
            self._install_index(index)
            self._discard()

    def _write_copies(self, path: str, change: FileSwap) -> None:
        place = swaps.locate(self._tree, path) if change.old is not None else None
        was_link = bool(place and place.is_symlink())
        mode = place.stat().st_mode & 0o777 if place and not was_link and place.is_file() else 0o600
        new_mode = {None: mode, EXECUTABLE: mode | 0o100}.get(change.mode, mode & ~0o111)
        if change.new is not None:
            _write(self._folder / "new" / path, change.new, None if change.mode == LINK else new_mode)
        if change.old is not None and change.is_edit:
            _write(self._folder / "old" / path, change.old, None if was_link else mode)

    def _write_record(
        self, changes: Mapping[str, FileSwap], head: str | None, commit: str | None = None
    ) -> None:
        """Write the record, and flush it with all that a recovery would need."""
        files = {
            path: [digest(changes[path].old), digest(changes[path].new)] for path in swaps.in_order(changes)
        }
        draft = self._record.with_suffix(".draft")
        draft.write_text(json.dumps(vars(_Record(head, files, commit))))
        rename(draft, self._record)
        # Bytes that are only being committed are flushed in the work tree.
        edits = {path: change for path, change in changes.items() if change.is_edit}
        old = [f"old/{path}" for path, change in edits.items() if change.old is not None]
        new = [f"new/{path}" for path, change in edits.items() if change.new is not None]
        places = (self._folder / path for path in (*new, *old, *set(folders_above(*old))))
        copies = [place for place in places if not place.is_symlink()]
        flush([*copies, self._record, self._folder, self._folder.parent])

    def _swap_all(self, changes: Mapping[str, FileSwap]) -> None:
        for path in swaps.in_order(changes):
            if changes[path].is_edit:
                self._swap(path, changes[path])

    def _swap(self, path: str, change: FileSwap) -> None:
        if digest(on_disk(self._tree, path)) != digest(change.old):
            raise ChangedMeanwhileError.of(path)
        swaps.put(self._tree, path, None if change.new is None else self._folder / "new" / path)

    def _flush_work_tree(self, changed: Collection[str], files: Collection[str] = ()) -> None:
        """Flush the folders above the `changed` paths, and the bytes of `files`."""
        flush(self._tree.root / path for path in (*files, *set(folders_above(*changed)), ""))

    def _read_record(self) -> _Record | None:
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            saved = json.loads(self._record.read_bytes())
            files = {path: [old, new] for path, (old, new) in saved["files"].items()}
            return _Record(saved["head"], files, saved.get("commit"))
        return None

    def _was_committed(self, record: _Record) -> bool:
        head = self._repository.head()
        if head == record.head:
            return False
        # The owner may have committed something else since.
        if head and record.head and record.edits:
            with suppress(GitError):
                changed = Objects(self._repository).difference(record.head, head)
                return not changed.keys().isdisjoint(map(self._repository.spelling().for_git, record.edits))
        return True

    def _roll_back(self, record: _Record, vault: VaultPaths | None) -> None:
        # A new vault's starter files, and what a sync brought in, are not lost by being rolled back.
        if record.head and not record.commit:
            self._keep(vault, {path: text for path in record.edits if (text := self._new_text(path, record))})
        for path in reversed(record.edits):
            old, new = record.files[path]
            # A file that no longer holds what we wrote has been edited since, and is the owner's.
            with suppress(VaultError):
                if digest(on_disk(self._tree, path)) == new:
                    swaps.put(self._tree, path, None if old is None else self._folder / "old" / path)
        self._flush_work_tree(record.edits)
        if vault and record.edits:
            self._reset_index(record.edits)  # in the first release, a power cut could leave it ahead of HEAD

    def _new_text(self, path: str, record: _Record) -> Path | None:
        """Find the bytes that the change was to write, whether or not they were swapped in."""
        for tree in (self._tree, WorkTree(self._folder / "new")):
            with suppress(VaultError):
                if (data := on_disk(tree, path)) is not None and digest(data) == record.files[path][1]:
                    return tree.root / path
        return None

    def _keep(self, vault: VaultPaths | None, items: Mapping[str, Path]) -> None:
        items = {name: place for name, place in items.items() if os.path.lexists(place)}
        if vault and items:
            folder = kept.keep(vault, "interrupted-write", items)
            replace_file(self._unannounced, os.fsencode(folder))

    def _reset_index(self, paths: list[str]) -> None:
        copy = IndexFile.copy(self._repository, self._folder / "recovered-index")
        copy.reset(paths)
        if copy.path.exists():
            self._install_index(copy)
            mark_skipped_paths(self._repository)

    def _install_index(self, index: IndexFile) -> None:
        index.install()
        flush([self._repository.git_dir])

    def _discard(self) -> None:
        remove(self._record)
        remove_tree(self._folder)


def _write(path: Path, content: Content, mode: int | None) -> None:
    """Write a file, or a link if there is no mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.read_bytes() if isinstance(content, Path) else content
    if mode is None:
        path.symlink_to(os.fsdecode(data))
    else:
        path.write_bytes(data)
        path.chmod(mode)
