"""Carrying out a purge on this machine. Every step can be repeated, so a killed one is simply run again."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush, replace_file
from vault_memory.git import durability, repack
from vault_memory.git.blobs import STREAM_ATTACHMENTS
from vault_memory.git.commit import copy_of_index
from vault_memory.git.message import CommitMessage
from vault_memory.git.objects import Blob, Objects, stage
from vault_memory.git.repository import Repository
from vault_memory.history import origin
from vault_memory.maintenance.purge import blocklist, outside_git, untracked
from vault_memory.maintenance.purge.filter_repo import rewrite
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.maintenance.purge.plan import PurgePlan, survey
from vault_memory.scanner import commits
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store import Store
from vault_memory.store.write import fast_forward, kept
from vault_memory.store.write.transaction import Transaction
from vault_memory.sync.state import noting, purge_marker, unfinished_purges

# Git's own notes, which quote messages and name old commits.
_LEFTOVERS = (
    "COMMIT_EDITMSG",
    "MERGE_MSG",
    "SQUASH_MSG",
    "TAG_EDITMSG",
    "ORIG_HEAD",
    "FETCH_HEAD",
    "AUTO_MERGE",
    "REBASE_HEAD",
    "ADD_EDIT.patch",
)
# What a killed gc or repack leaves. The first two stop the next gc, and the last may hold the text.
_KILLED_GC = ("packed-refs.new", "objects/info/commit-graph.lock", "objects/pack/.tmp-*")


@dataclass(frozen=True)
class Erased:
    survey: PurgePlan
    warnings: list[str]


def erase(store: Store, tombstones: Sequence[Tombstone], actor: str, spare: str | None = None) -> Erased:
    """Erase what the tombstones mark, except from the history that `spare` reaches. Hold the sync turn."""

    def check(transaction: Transaction) -> None:
        if Objects(transaction.repository).resolve("refs/stash"):
            raise VaultError(
                f"A purge empties git's reflog, and would lose what is stashed in {store.vault.root}. "
                "There, run `git stash pop` or `git stash drop`, then try again."
            )
        origin.remember(transaction.repository)
        for stone in tombstones:
            # Someone else's purge is in the remote's history, so only the tidying up needs noting.
            replace_file(purge_marker(store.vault, stone.name), b"" if spare else bytes(stone))

    def plan(transaction: Transaction) -> PurgePlan:
        holdings = Inventory(transaction.repository, spare, store.vault)
        found = survey(holdings, tombstones, expected.sieve.redactor)
        _move_to(transaction, found, rewrite(found), None if spare else actor)
        untracked.clean(found, holdings.kept)
        kept.erase(store.vault, lambda _name, _file: False)  # which leaves the parts of repositories
        _drop_unreachable(transaction.repository)
        return found

    # A vault that cannot be purged is refused here, before anything marks the purge as begun.
    repository = Repository(store.vault.root)
    expected = survey(Inventory(repository, spare, store.vault), tombstones)
    store.write(check)
    # Conversations go first, while their project still has a name, and outside the write lock.
    blocklist.prevent(store.vault, expected)
    warnings = outside_git.erase(store, expected)
    with repack.paused(repository):
        found = store.write(plan)
    store.reader.erase()
    with noting(store.vault) as notes:
        notes.failure, notes.held = None, []
    flush([store.home.root, store.home.state, store.home.data])
    markers = [purge_marker(store.vault, stone.name) for stone in tombstones]
    for marker in markers:
        marker.unlink()
    flush(marker.parent for marker in markers)
    return Erased(found, warnings + _survivors(found))


def unfinished(store: Store) -> list[Tombstone]:
    return [Tombstone.parse(file.name, file.read_bytes()) for file in unfinished_purges(store.vault)]


def _move_to(
    transaction: Transaction, found: PurgePlan, refs: dict[str, str | None], actor: str | None
) -> None:
    """Move the files and every ref to the new history. With an `actor`, the tombstones are committed too."""
    objects, status = found.holdings.objects, found.holdings.status
    head = refs.pop(f"refs/heads/{status.branch}", status.head)
    if head is None:
        raise VaultError("That would leave the vault with no commit at all. Delete its folder instead.")
    _check_nothing_else_changed(found, head)
    # Even the hash of a secret stays at home, unless other clones need it.
    if actor and found.rewritten and (found.is_published or not found.sieve.seeks_secrets):
        head = _with_tombstones(found, head, actor)
    # A checkout reads each file whole, so those that may be large are changed here.
    large = untracked.attachments(found)
    untracked.clean(found, [*found.holdings.loose, *large])
    leave = {*status.staged, *status.unstaged, *(version.path for version in large)}
    fast_forward.advance(transaction, objects, head, leave=leave | set(map(found.sieve.path, leave)))
    objects.set_refs(refs)
    _clean_index(found, head)


def _check_nothing_else_changed(found: PurgePlan, head: str) -> None:
    """The old history is about to be destroyed, so the rewrite is not taken on trust."""
    meant = {path for version in found.files for path in (version.path, found.sieve.path(version.path))}
    if found.holdings.objects.difference(found.holdings.status.head, head).keys() - meant:
        raise VaultError("The rewrite changed other files too, so it was not used. Please report this bug.")


def _clean_index(found: PurgePlan, head: str) -> None:
    """Unstage purged text, and renew the index's caches, which remember names and old merges."""
    repository = found.holdings.repository
    index = copy_of_index(repository, repository.state.purged_index)
    index.with_suffix(".lock").unlink(missing_ok=True)
    tree, variables = found.holdings.objects.tree(head), {"GIT_INDEX_FILE": str(index)}
    stage(repository, index, {v.path: tree.get(v.path) for v in found.holdings.staged if v in found.files})
    repository.run("update-index", "--clear-resolve-undo", "--no-untracked-cache", env=variables)
    repository.run("write-tree", env=variables)
    flush([index])
    index.replace(repository.git_dir / "index")


def _with_tombstones(found: PurgePlan, head: str, actor: str) -> str:
    objects = found.holdings.objects
    present = {stone.name for stone in commits.tombstones_in(objects.git, [head])}
    added: dict[str, Blob | None] = {}
    for stone in found.sieve.tombstones:
        if stone.name not in present:
            stone.add("commit", found.first_rewritten)
            added[stone.path] = objects.store(bytes(stone))
    what = "a secret" if found.sieve.seeks_secrets else "a project" if found.projects else "an entry"
    message = CommitMessage(subject=f"Purge {what} from history", action="purge", actor=actor)
    return objects.commit([head], added, message) if added else head


def _drop_unreachable(repository: Repository) -> None:
    durability.flush(repository)  # or a power cut could leave a ref on history that is gone
    for pattern in (*_LEFTOVERS, *_KILLED_GC, "index.damaged"):
        for file in repository.git_dir.glob(pattern):
            file.unlink()
    for name in ("rr-cache", "lost-found"):  # copies of conflicted files, and of whatever fsck found
        shutil.rmtree(repository.git_dir / name, ignore_errors=True)
    repository.run("reflog", "expire", "--expire=now", "--expire-unreachable=now", "--all")
    settings = repack.FLUSH_FULLY, STREAM_ATTACHMENTS
    repository.run("gc", "--quiet", "--force", "--prune=now", settings=settings)
    flush([repository.state.root])


def _survivors(found: PurgePlan) -> list[str]:
    """Check the outcome, since a linked work tree or a kept pack can hold on to old commits."""
    if any(commits.read_objects(found.holdings.objects.git, found.first_rewritten)):
        return ["Git still holds old commits. Remove other work trees, then run `git gc --prune=now`."]
    return []
