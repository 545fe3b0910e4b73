"""Checking the vault's git repository, and running its repairs in order."""

from vault_memory.doctor import git_files
from vault_memory.doctor.findings import Findings
from vault_memory.doctor.history import HistoryRepair
from vault_memory.doctor.keeper import Keeper
from vault_memory.doctor.objects import present
from vault_memory.doctor.refs import RECOVERED, RefRepair
from vault_memory.errors import VaultError
from vault_memory.git import config_backup, filters, locks, remote, side_branch
from vault_memory.git.objects import Objects
from vault_memory.git.repository import GitError, Repository
from vault_memory.scanner.history import tombstones_in
from vault_memory.store import Store
from vault_memory.store.journal import Journal
from vault_memory.store.transaction import Transaction
from vault_memory.store.writer import exclusive
from vault_memory.sync.exchange import violated
from vault_memory.sync.joining import join
from vault_memory.text import counted

WAY_OUT = "Your files are intact. Restore .git from a clone, or move it away to start a new history."


class RepositoryCheck:
    def __init__(self, store: Store, keeper: Keeper) -> None:
        self._store, self._keeper = store, keeper
        self._repository = Repository(store.home.vault)
        self._was_damaged = self._lost_changes = self._got_through = False

    def repair(self) -> Findings:
        """Repair from the bottom up. Each step can be repeated, so one that is cut short is run again."""
        store, keeper, repository = self._store, self._keeper, self._repository
        if not repository.git_dir.exists():
            store.prepare()
        with exclusive(store.home) as locked:
            for lock in locks.clear_leftovers(locked):
                yield "repaired", f"removed {lock.name}, which a stopped git left behind"
            yield from git_files.mend_config(locked, keeper)
            refs = RefRepair(locked, keeper)
            yield from refs.run()
            yield from git_files.remove_zero_filled(locked, keeper)
            locked.run("rev-parse", "--git-dir")  # if git still cannot open it, we know too little to go on
            if not git_files.index_is_sound(locked):
                keeper.remove(locked.git_dir / "index")

        self._was_damaged = refs.may_be_behind or bool(_complaint(repository)) or _lacks_tip(repository)
        if self._was_damaged:
            history = HistoryRepair(store, keeper, may_be_behind=refs.may_be_behind)
            yield from history.run()
            self._lost_changes = history.lost_changes
        with exclusive(store.home) as locked:
            if not (locked.git_dir / "index").exists() and locked.head():
                yield from git_files.rebuild_index(locked, keeper)
            with locks.holding_index(locked):
                if Journal(locked).recover(store.home):
                    yield "repaired", "settled a write that was cut short"
        self._got_through = True

    def verify(self) -> Findings:
        """Only git's own full check, after the last repair, can call the repository sound."""
        store, repository = self._store, self._repository
        if not self._got_through:
            return
        branch = store.write(lambda transaction: transaction.status.branch, hand_edits=self._lost_changes)
        yield from _merge_copies(store, branch)
        if self._was_damaged and (complaint := _complaint(repository)):
            raise VaultError(f"git still finds damage. {WAY_OUT}\n{complaint}")
        yield "ok", "history is sound, and writes are possible"
        if git_files.has_tracking_refs(repository) and not remote.configured(store.home.vault):
            yield "warning", "the remote's address is lost. Give it again: `vault-memory sync --remote URL`."
        else:
            config_backup.save(repository)
        warnings = (side_branch.warning(store.home.vault, branch), filters.warning(repository))
        yield from (("warning", warning) for warning in warnings if warning)


def _complaint(repository: Repository) -> str | None:
    """Read and hash every object, and check that no ref, reflog or index entry needs a missing one."""
    try:
        repository.run("fsck", "--full", "--no-dangling", "--no-progress")
    except GitError as error:
        return str(error)
    return None


def _lacks_tip(repository: Repository) -> bool:
    """Tell a branch that has lost its commits from one that has had none yet."""
    if repository.head():
        return False
    return (repository.git_dir / "logs").exists() or "commit" in present(repository).values()


def _merge_copies(store: Store, branch: str | None) -> Findings:
    """Merge the commits that only a cloud folder's copy of the branch has, as a sync would."""
    objects = Objects(Repository(store.home.vault))
    for name, tip in objects.refs().items():
        if not name.startswith(RECOVERED):
            continue
        shown = store.guard.shown(name.removeprefix("refs/heads/"))
        original = name.removeprefix(RECOVERED).rpartition("-")[0]
        new = objects.commits(tip, f"^refs/heads/{original}")
        if new and original != branch:
            yield (
                "warning",
                f"a copy of another branch had commits of its own. They are on {shown}",
            )
            continue
        if violated(objects, tombstones_in(objects.git, ["HEAD"]), tip, "^HEAD"):
            yield "warning", "a copy of the branch was from before a purge, so it was dropped and not merged"
        elif new:
            try:
                _merge(store, tip)
            except VaultError as error:
                remedy = f"They are on the branch {shown}. Merge or delete it with git."
                yield "warning", f"a copy of the branch has commits that cannot be merged. {remedy}\n{error}"
                continue
            yield "repaired", f"merged {counted(len(new), 'commit')} that only a copy of the branch had"
        with exclusive(store.home):
            objects.set_refs({name: None})


def _merge(store: Store, commit: str) -> None:
    def plan(transaction: Transaction) -> None:
        join(transaction, commit, "cli", {})

    store.write(plan)
