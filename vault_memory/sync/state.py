"""What is known about syncing without asking the remote."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.files import replace_file
from vault_memory.base.paths import VaultPaths
from vault_memory.base.text import plural, printable
from vault_memory.git import remote, skipped
from vault_memory.git.environment import ask
from vault_memory.git.objects import Objects
from vault_memory.git.repository import Repository
from vault_memory.scanner.guard import Guard
from vault_memory.store import Store
from vault_memory.store.format.entry import Entry
from vault_memory.store.read.reader import View
from vault_memory.sync.deletions import HeldBack, Hold
from vault_memory.sync.merge.lines import Keep

CUT_SHORT = "A purge was cut short. Run `vault-memory purge --finish`."

_LISTED = 10


@dataclass
class SyncRecord:
    """What one sync leaves for the next, and for `status`. Losing it loses no memory."""

    last_sync: str | None = None
    failure: str | None = None
    held: list[str] = field(default_factory=list)
    choices: dict[str, Keep] = field(default_factory=dict)

    @classmethod
    def load(cls, vault: VaultPaths) -> "SyncRecord":
        try:
            return cls(**json.loads((vault.sync_record).read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()


@contextmanager
def noting(vault: VaultPaths) -> Iterator[SyncRecord]:
    notes = SyncRecord.load(vault)
    yield notes
    with suppress(OSError):
        replace_file(vault.sync_record, json.dumps(asdict(notes)).encode())


@dataclass(frozen=True)
class SyncStatus:
    remote: str | None  # without credentials
    last_sync: str | None
    ahead: int  # commits, against the remote as last fetched
    behind: int
    conflicts: list[str]  # paths: flagged entries, then files that hold up a merge
    failure: str | None  # why the last sync failed, if it did
    held_back: HeldBack | None = None
    skipped: list[str] = field(default_factory=list)  # a sentence for each path that this disk cannot hold

    def lines(self) -> list[str]:
        """Say it to a person. With no remote and no conflicts there is nothing to say."""
        lines = []
        if self.remote:
            when = f"last synced {self.last_sync}" if self.last_sync else "never synced"
            lines.append(f"Remote: {self.remote} ({when}; {self.ahead:,} ahead, {self.behind:,} behind)")
        if self.failure:
            lines.append(f"Sync needs attention: {printable(self.failure)}")
        if self.conflicts:
            lines.append(f"{plural(len(self.conflicts), 'conflict')}. Run `vault-memory resolve`.")
            lines += [f"  {printable(path)}" for path in self.conflicts]
        if self.held_back:
            lines += [str(self.held_back), *self.held_back.listing()]
        return lines + self.skipped


def state(store: Store) -> SyncStatus:
    vault, notes = store.vault.root, SyncRecord.load(store.vault)
    conflicts = [entry.path for entry in store.read(flagged)]
    failure = CUT_SHORT if unfinished_purges(store.vault) else notes.failure
    where = remote.configured(vault)
    if where is None:
        return SyncStatus(None, None, 0, 0, conflicts, failure)
    objects, hold = Objects(Repository(vault)), None
    with suppress(VaultError):  # damage is for `doctor` to report
        hold = Hold.find(objects)
    count = ("--git-dir=.git", "rev-list", "--count")
    unsent = [f"^{hold.commit}"] if hold else []  # a hold is not work that waits to be sent
    counts = ask(vault, *count, "--left-right", f"HEAD...{where.tracking}", *unsent, "--")
    ahead, behind = map(int, (counts or f"{ask(vault, *count, 'HEAD', '--') or 0} 0").split())
    held = notes.held if behind else []  # plain git may have settled them
    held_back = hold.report(store.guard) if hold else None
    not_here = skipped_lines(skipped.read(objects.repository.git_dir), store.guard)
    return SyncStatus(
        where.shown, notes.last_sync, ahead, behind, conflicts + held, failure, held_back, not_here
    )


def skipped_lines(reasons: Mapping[str, str], guard: Guard) -> list[str]:
    """Name the first few paths that this disk cannot hold."""
    lines = [f"Skipped {guard.safe_name(path)}: {reasons[path]}." for path in sorted(reasons)[:_LISTED]]
    if len(reasons) > _LISTED:
        lines.append(f"Skipped {plural(len(reasons) - _LISTED, 'more path')}.")
    if lines:
        lines[-1] += " What is skipped stays on the remote. Rename it on another machine to get it here."
    return lines


def purge_marker(vault: VaultPaths, name: str) -> Path:
    """Where a purge keeps its tombstone until this machine is clean. An adopted purge leaves it empty."""
    return vault.purging / name


def unfinished_purges(vault: VaultPaths) -> list[Path]:
    return sorted((vault.purging).glob("[!.]*"))


def flagged(view: View) -> list[Entry]:
    """The entries that a merge marked."""
    return [entry for entry in view.catalog.entries() if entry.conflict_of]
