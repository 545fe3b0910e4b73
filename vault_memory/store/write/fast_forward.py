"""Updating the work tree to a commit that was made elsewhere: fetched, merged or rewritten.

Its files are not scanned, since they are in history already. The loader withholds any that is unsafe.
"""

import os
import shutil
from collections.abc import Collection, Set
from itertools import groupby
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush
from vault_memory.git.file_names import folded
from vault_memory.git.index import mark_skipped_paths, read_skipped_paths, save_skipped_paths
from vault_memory.git.objects import LINK, SUBMODULE, Blob, BlobReader, Difference, Objects
from vault_memory.store.format import layout
from vault_memory.store.write import disk, swaps
from vault_memory.store.write.journal import ChangedMeanwhileError, Journal
from vault_memory.store.write.swaps import FileSwap, clashing, on_disk
from vault_memory.store.write.transaction import Transaction

_UNTOUCHED = FileSwap(None, None)


def advance(transaction: Transaction, objects: Objects, commit: str, leave: Collection[str] = ()) -> None:
    """Make `commit` the head, as safely as any write. Files in `leave` stay as they are on disk.

    A path that this disk cannot hold is skipped, and stays in the commit. This ends the transaction.
    """
    status, tree = transaction.status, transaction.tree
    head = status.head
    assert head
    if commit == head:
        return
    difference = objects.difference(head, commit)
    staged = difference.keys() & status.staged.keys()
    transaction.preserve_hand_edits(staged - {*leave, *transaction.missing.paths})
    if transaction.status.head != head:
        raise ChangedMeanwhileError("Files keep being staged in git. Try again.")

    blobs = {path: new for path, (_, new) in difference.items()}
    was_skipped = read_skipped_paths(transaction.repository)
    # A skipped path is tried again each time, since the vault may have moved to another disk.
    if retried := was_skipped.keys() - difference.keys():
        kept = objects.tree(commit)
        difference |= {path: (kept[path], kept[path]) for path in retried & kept.keys()}
    wanted = {path: pair for path, pair in difference.items() if path not in leave}
    now_skipped = disk.refusals(
        transaction.repository,
        {path: objects.read(new) if new.mode == LINK else None for path, (_, new) in wanted.items() if new},
    )
    possible: Difference = {
        path: (None if path in was_skipped else old, None if path in now_skipped else new)
        for path, (old, new) in wanted.items()
    }
    changes = dict.fromkeys(difference, _UNTOUCHED) | _changes(transaction, objects, commit, possible)
    blobs |= {path: new for path, (_, new) in possible.items() if new}

    save_skipped_paths(transaction.repository, was_skipped | now_skipped)
    Journal(transaction.repository).advance(changes, blobs, head, commit)
    save_skipped_paths(transaction.repository, now_skipped)
    mark_skipped_paths(transaction.repository)
    for path, (_, new) in possible.items():
        if new and new.mode == SUBMODULE:  # git takes a missing folder for a deletion
            tree.locate(path).mkdir(parents=True, exist_ok=True)
    _match_folder_case(tree.root, [path for path, (old, new) in possible.items() if new and not old])


def _changes(
    transaction: Transaction, objects: Objects, commit: str, difference: Difference
) -> dict[str, FileSwap]:
    """Return the swaps, checking the bytes on disk since `git status` can be told to overlook an edit."""
    repository = transaction.repository
    reader = BlobReader(repository)
    added = [path for path, (old, new) in difference.items() if new and not old]
    removed = {path for path, (old, new) in difference.items() if old and not new}
    vacated = set(clashing(added, removed))
    shadowed = _shadowed(transaction, objects, commit, removed, added)
    changes, edited = {}, []
    for path, (old, new) in difference.items():
        if not (old or new) or path in shadowed:
            continue
        was, wanted = _content(reader, old), _content(reader, new)
        if old is None and wanted is not None:
            _clear_folder_at(transaction, path, removed)
        present = None if path in vacated else on_disk(transaction.tree, path)
        # A missing file, such as one that a cloud folder has evicted, has no text to lose.
        if present not in (was, wanted, None):
            edited.append(path)
        mode = new.mode if new and wanted is not None else None
        changes[path] = FileSwap(swaps.spooled(repository, present), swaps.spooled(repository, wanted), mode)
    if edited:
        # The next attempt merges those that can be committed.
        transaction.commit_hand_edits(staged=edited)
        raise ChangedMeanwhileError(
            f"{transaction.guard.safe_name(edited[0])} has edits here that are withheld or ignored, so not "
            "committed, and the remote changed it too. Nothing was overwritten. Fix the file "
            "(see `vault-memory status`) or move it away, then try again."
        )
    return changes


def _shadowed(
    transaction: Transaction, objects: Objects, commit: str, removed: Set[str], added: list[str]
) -> set[str]:
    """Return the removed paths that this disk treats as the same file as one that stays."""
    if not removed:
        return set()
    staying = {folded(path): path for path in objects.tree(commit).keys() - added}
    clashes = {path: staying[folded(path)] for path in removed if folded(path) in staying}
    return {path for path, other in clashes.items() if disk.confuses(transaction.repository, path, other)}


def _match_folder_case(root: Path, added: list[str]) -> None:
    """Finish changing the case of folders. One that held an untracked file still has its old name."""
    folders = {folder for path in added for folder in Path(path).parents if folder.name}
    for parent, children in groupby(sorted(folders, key=lambda f: f.parent), key=lambda f: f.parent):
        names = {item.name for item in (root / parent).iterdir()}
        by_folded_name = {folded(name): name for name in names}
        for folder in children:
            if folder.name not in names and (name := by_folded_name.get(folded(folder.name))):
                # Some disks ignore a rename that changes only the case.
                (root / parent / name).rename(root / f"{folder}-{os.urandom(4).hex()}").rename(root / folder)
                flush([root / parent])


def _content(reader: BlobReader, blob: Blob | None) -> bytes | None:
    return b"".join(reader.blocks(blob.id)) if blob and blob.mode != SUBMODULE else None


def _clear_folder_at(transaction: Transaction, path: str, removed: Collection[str]) -> None:
    """Remove an empty folder where a file or a link must go, and refuse one whose files would be lost."""
    if not (transaction.tree.root / path).is_dir():
        return
    root = transaction.tree.root.resolve()
    folder = root / path
    if folder.resolve() != folder:
        return  # it is a link to a folder
    files = (item for item in folder.rglob("*") if item.is_symlink() or not item.is_dir())
    inside = {file.relative_to(root).as_posix() for file in files}
    if not inside:
        shutil.rmtree(folder)
    elif path in layout.TOP_FOLDERS or inside.difference(removed):
        raise VaultError(
            f"{transaction.guard.safe_name(path)} is a folder here, and a file or a link on the remote. "
            "Nothing was overwritten. Move the folder away, then try again."
        )
