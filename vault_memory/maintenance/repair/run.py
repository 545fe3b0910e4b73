"""Checking the vault's git repository, and running its repairs in order."""

import re
from collections.abc import Generator
from functools import partial

from vault_memory.base.errors import VaultError
from vault_memory.base.hints import command
from vault_memory.base.text import plural
from vault_memory.git import branches, filters, locks, remote, repack
from vault_memory.git.objects import Objects
from vault_memory.git.repository import Repository
from vault_memory.maintenance.repair import git_files
from vault_memory.maintenance.repair.history import HistoryRepair
from vault_memory.maintenance.repair.objects import fsck_errors, object_types
from vault_memory.maintenance.repair.refs import RECOVERED, RefRepair, is_working_branch, repair_reftable
from vault_memory.maintenance.repair.steps import Backups, Findings, State
from vault_memory.scanner.commits import tombstones_in
from vault_memory.store import Store
from vault_memory.store.write.journal import Journal
from vault_memory.store.write.writer import exclusive
from vault_memory.sync.integrate import SyncPlan, integrate
from vault_memory.sync.run import unapplied_purges

UNREPAIRABLE = "Your files are intact. Restore .git from a clone, or move it away to start a new history."


class RepositoryCheck:
    def __init__(self, store: Store, backups: Backups) -> None:
        self._store, self._backups = store, backups
        self._repository = Repository(store.vault.root)
        self.is_repaired = self._was_damaged = self._lost_changes = False

    def repair(self) -> Findings:
        """Repair from the bottom up. Every step can be repeated, so an interrupted repair is run again."""
        store, backups, repository = self._store, self._backups, self._repository
        dot_git = repository.work_tree / ".git"
        if dot_git.is_file() and not re.match(rb"gitdir: [^\0]+\Z", dot_git.read_bytes()):
            raise VaultError(
                f"{dot_git} should say `gitdir: FOLDER`, and is damaged. Write that again, or delete it."
            )
        if not repository.git_dir.exists():
            store.prepare()
        with exclusive(store.vault) as locked:
            for lock in locks.clear_leftovers(locked):
                yield "repaired", f"removed {lock.name}, which a stopped git left behind"
            # A linked work tree shares these with a repository that is not ours to repair.
            if (locked.git_dir / "commondir").exists():
                self._was_damaged = self.is_repaired = True
                return
            may_be_behind = yield from _repair_files(locked, backups)

        self._was_damaged = may_be_behind or bool(fsck_errors(repository)) or _lacks_tip(repository)
        if self._was_damaged:
            history = HistoryRepair(store, backups, may_be_behind=may_be_behind)
            yield from history.run()
            self._lost_changes = history.lost_changes
        with exclusive(store.vault) as locked:
            if not (locked.git_dir / "index").exists() and locked.head():
                yield from git_files.rebuild_index(locked, backups)
            with locks.holding_index(locked):
                if Journal(locked).recover(store.vault):
                    yield "repaired", "recovered from a write that was cut short"
        self.is_repaired = True

    def verify(self) -> Findings:
        """Try a write, and after any repair run git's full check, which alone shows that all is sound."""
        store, repository = self._store, self._repository
        if not self.is_repaired:
            return
        branch = store.write(lambda transaction: transaction.status.branch, hand_edits=self._lost_changes)
        yield from _merge_copies(store, branch)
        if self._was_damaged:
            # The write may have started a repack, and objects that move under the check look missing.
            with repack.paused(repository):
                if errors := fsck_errors(repository):
                    raise VaultError(f"git still finds damage. {UNREPAIRABLE}\n{errors}")
        yield "ok", "history is sound, and writes are possible"
        if remote.has_tracking_refs(repository) and not remote.configured(store.vault.root):
            yield "warning", f"the remote's address is lost. Give it again: `{command('sync --remote URL')}`."
        else:
            remote.back_up_config(repository)
        warnings = (branches.side_branch_warning(store.vault.root, branch), filters.warning(repository))
        yield from (("warning", warning) for warning in warnings if warning)


def _repair_files(repository: Repository, backups: Backups) -> Generator[tuple[State, str], None, bool]:
    """Repair all but the objects. Return whether the branch may now be at an older commit than it was."""
    for folder in ("objects", "refs"):
        (repository.git_dir / folder).mkdir(exist_ok=True)
    yield from git_files.repair_config(repository, backups)
    refs, has_tables = RefRepair(repository, backups), git_files.uses_reftable(repository)
    repaired = [*(repair_reftable(repository, backups) if has_tables else refs.run())]
    yield from repaired
    yield from git_files.remove_zero_filled(repository, backups)
    yield from git_files.repair_attributes(repository, backups)
    repository.run("rev-parse", "--git-dir")  # if git still cannot open it, stop with that error
    if not git_files.index_is_sound(repository):
        backups.remove(repository.git_dir / "index")
    return bool(repaired) or (not has_tables and refs.disagrees_with_reflog())


def _lacks_tip(repository: Repository) -> bool:
    """Return whether the branch has lost its commits, unlike a new one or one from `switch --orphan`."""
    if repository.head() or any(map(is_working_branch, Objects(repository).refs())):
        return False
    return (repository.git_dir / "logs").exists() or "commit" in object_types(repository).values()


def _merge_copies(store: Store, branch: str | None) -> Findings:
    """Merge the commits that only a cloud folder's copy of the branch has, as a sync would."""
    objects = Objects(Repository(store.vault.root))
    for name, tip in objects.refs().items():
        if not name.startswith(RECOVERED):
            continue
        shown = store.guard.safe_name(name.removeprefix("refs/heads/"))
        original = name.removeprefix(RECOVERED).rpartition("-")[0]
        new = objects.commits(tip, f"^refs/heads/{original}")
        if new and original != branch:
            yield "warning", f"a copy of another branch had commits of its own. They are on {shown}"
            continue
        if unapplied_purges(objects, tombstones_in(objects.repository.run, ["HEAD"]), tip, "^HEAD"):
            yield "warning", "a copy of the branch was from before a purge, so it was dropped and not merged"
        elif new:
            try:
                store.write(partial(integrate, plan=SyncPlan(tip), actor="cli", choices={}))
            except VaultError as error:
                remedy = f"They are on the branch {shown}. Merge or delete it with git."
                yield "warning", f"a copy of the branch has commits that cannot be merged. {remedy}\n{error}"
                continue
            yield "repaired", f"merged {plural(len(new), 'commit')} that only a copy of the branch had"
        with exclusive(store.vault):
            objects.set_refs({name: None})
