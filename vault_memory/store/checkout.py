"""Bringing the work tree to a commit that was made elsewhere: fetched, merged or rewritten.

Its files are not vetted, since they are in history already. The loader withholds what is unfit.
"""

import shutil
from collections.abc import Collection

from vault_memory.errors import VaultError
from vault_memory.git.objects import SUBMODULE, Blob, Objects
from vault_memory.store import layout
from vault_memory.store.journal import Change, ChangedMeanwhileError, Journal, clashing, on_disk
from vault_memory.store.transaction import Transaction


def advance(transaction: Transaction, objects: Objects, commit: str, leave: Collection[str] = ()) -> None:
    """Make `commit` the head, as safely as any write. Files in `leave` stay as they are on disk.

    This ends the transaction.
    """
    status, tree = transaction.status, transaction.tree
    head = status.head
    assert head
    if commit == head:
        return
    difference = objects.difference(head, commit)
    transaction.commit_own_bytes(difference.keys() & status.staged.keys() - set(leave))
    if transaction.status.head != head:
        raise ChangedMeanwhileError("Files keep being staged in git. Try again.")

    objects.load(blob for pair in difference.values() for blob in pair if blob)
    removed = [path for path, (_, new) in difference.items() if new is None]
    vacated = set(clashing([path for path, (old, _) in difference.items() if old is None], removed))
    changes = {}
    for path, (old, new) in difference.items():
        was, wanted = _content(objects, old), _content(objects, new)
        if old is None and wanted is not None and path not in leave:
            _make_room(transaction, path, removed)
        present = None if path in leave or path in vacated else on_disk(tree, path)
        if path in leave:
            changes[path] = Change(None, None)
        elif present in (was, wanted):
            changes[path] = Change(present, wanted, new.mode if new and wanted is not None else None)
        else:
            raise _in_the_way(transaction, path)
    blobs = {path: new for path, (_, new) in difference.items()}
    Journal(transaction.repository).advance(changes, blobs, head, commit)
    for path, blob in blobs.items():
        if blob and blob.mode == SUBMODULE:  # git takes a missing folder for a deletion
            tree.locate(path).mkdir(parents=True, exist_ok=True)


def _content(objects: Objects, blob: Blob | None) -> bytes | None:
    return objects.read(blob) if blob and blob.mode != SUBMODULE else None


def _make_room(transaction: Transaction, path: str, removed: Collection[str]) -> None:
    """See to a folder that is where a file or a link is to go."""
    if not (transaction.tree.root / path).is_dir():
        return
    root = transaction.tree.root.resolve()
    folder = root / path
    if folder.resolve() != folder:
        return  # it only leads to one
    files = [item for item in folder.rglob("*") if item.is_symlink() or not item.is_dir()]
    if not files:
        shutil.rmtree(folder)
    elif path in layout.TOP_FOLDERS or {file.relative_to(root).as_posix() for file in files}.difference(
        removed
    ):
        raise VaultError(
            f"{transaction.guard.shown(path)} is a folder here, and a file or a link on the remote. "
            "Nothing was overwritten. Move the folder away, then try again."
        )


def _in_the_way(transaction: Transaction, path: str) -> VaultError:
    # If the owner has only just saved it, the next attempt commits it first and merges it.
    return ChangedMeanwhileError(
        f"{transaction.guard.shown(path)} has edits here that are withheld or ignored, so not committed, "
        "and the remote changed it too. Nothing was overwritten. Fix the file (see `vault-memory status`) "
        "or move it away, then try again."
    )
