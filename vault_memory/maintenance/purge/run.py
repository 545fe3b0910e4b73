"""Running a purge on this machine and on the remote, and adopting another machine's."""

from contextlib import suppress
from dataclasses import dataclass, replace

from vault_memory.base.errors import VaultError
from vault_memory.base.hints import command
from vault_memory.base.text import plural
from vault_memory.git import remote
from vault_memory.git.network import RemoteError
from vault_memory.git.remote import MERGED
from vault_memory.maintenance.purge import local
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.maintenance.purge.plan import plan_purge
from vault_memory.maintenance.purge.preview import Preview
from vault_memory.scanner.commits import tombstones_in
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store import Store
from vault_memory.sync.connection import Connection, connect, sync_lock
from vault_memory.sync.integrate import SyncPlan
from vault_memory.sync.run import (
    STILL_ON_THE_REMOTE,
    Synced,
    exchange,
    has_vault,
    plan_plain_sync,
    plan_rejoin,
    unapplied_purges,
)
from vault_memory.sync.status import unfinished_purges

_MAX_LISTED = 10


@dataclass(frozen=True)
class PurgeResult:
    purged: bool  # whether anything was erased, here or on the remote
    remote: str | None  # set if its history was, or would be, replaced
    warnings: list[str]
    notes: list[str] | None = None  # what the person still has to do; None for a dry run
    preview: Preview | None = None  # None when an earlier purge was finished


def purge(store: Store, actor: str, tombstone: Tombstone | None = None) -> PurgeResult:
    """Erase here, then on the remote. Without a tombstone, finish whatever an earlier purge left undone."""
    with sync_lock(store):
        tombstones = [Tombstone.parse(f.name, f.read_bytes()) for f in unfinished_purges(store.vault)]
        tombstones += [tombstone] if tombstone else []
        plan, warnings = local.erase(store, tombstones, actor) if tombstones else (None, [])
    purged, replaced = bool(plan), None
    if (tombstone is None or (plan and plan.is_published)) and remote.configured(store.vault.root):
        purging_sync = _PurgingSync(store, actor, may_force=True)
        try:
            synced = purging_sync.sync()
        except VaultError as error:
            error.args = (
                f"{error}\nThe text is gone from this machine's files, but the remote may still hold it. "
                "Once that is dealt with, run `vault-memory purge --finish`.",
            )
            raise
        purged = purged or purging_sync.adopted or purging_sync.forced
        replaced = synced.remote if purging_sync.forced else None
        warnings += synced.warnings
    notes = ["Other clones and backups still hold it, as may your agents' own transcripts."] if purged else []
    if replaced:
        notes += [
            f"On each other machine, run `{command('sync --adopt')}`.",
            "The remote keeps the old commits, unreachable, until its host or `git gc` removes them.",
        ]
    if tombstone and tombstone.has("text", "finding"):
        notes.append("Revoke the secret, since erasing it does not make it safe again.")
    return PurgeResult(purged, replaced, warnings, notes)


def adopt_remote(store: Store, actor: str, url: str | None = None) -> Synced:
    """Accept the remote's rewritten history. Unsynced work is kept, minus what was purged.

    If the remote lacks many entries for any other reason, their deletion is held back.
    """
    return _PurgingSync(store, actor, may_force=False).sync(url)


class _PurgingSync:
    """A sync that first applies each side's purges to the other side's history."""

    def __init__(self, store: Store, actor: str, *, may_force: bool) -> None:
        self.forced = self.adopted = False
        self._store, self._actor, self._may_force = store, actor, may_force
        self._warnings: list[str] = []

    def sync(self, url: str | None = None) -> Synced:
        with connect(self._store, url) as connection:
            synced = exchange(connection, self._actor, self._plan)
            if self.forced:
                self._warn_of_other_refs(connection)
        return replace(synced, warnings=(*self._warnings, *synced.warnings))

    def _plan(self, connection: Connection, tip: str | None) -> SyncPlan:
        if tip is None:
            return SyncPlan(None)
        objects, repository = connection.objects, connection.objects.repository
        tombstones = tombstones_in(repository.run, ["HEAD", tip])
        ours, theirs = ({t.name for t in tombstones_in(repository.run, [end])} for end in ("HEAD", tip))
        on_remote, here = (unapplied_purges(objects, tombstones, end) for end in (tip, "HEAD"))
        # Another purge may have changed the ids of the commits that ours marks, so search for the text.
        unsent = [t for t in tombstones if t.name not in theirs and t not in on_remote]
        if unsent and theirs - ours and plan_purge(Inventory(repository, "HEAD"), unsent).is_published:
            on_remote += unsent
        if on_remote and not self._may_force:
            raise VaultError(STILL_ON_THE_REMOTE)
        if self._may_force and not on_remote and not here:
            return plan_plain_sync(connection, tip)
        self.forced |= bool(on_remote)
        incoming = [t for t in tombstones if t.name not in ours or t in here]
        if set(on_remote) & set(here):
            self._erase([*{*on_remote, *incoming}], keeping=None)
        else:
            if on_remote:
                # The tracking ref is rewritten with every other, and is then what we merge and replace.
                self._erase(on_remote, keeping="HEAD")
            if incoming or (tombstones and not on_remote):
                self._adopt(connection, [t if t in incoming else t.lasting() for t in tombstones])
        cleaned, merged = objects.resolve(connection.remote.tracking), objects.resolve(MERGED)
        # The same tombstones on the same commits give the same commits, so this is an ordinary merge
        # unless something else has rewritten the remote.
        if not (cleaned and merged) or objects.descends(cleaned, merged):
            return SyncPlan(cleaned)
        # A repository that was created anew has deleted nothing on purpose.
        return SyncPlan(cleaned, merged) if has_vault(objects, cleaned) else plan_rejoin(connection, cleaned)

    def _adopt(self, connection: Connection, tombstones: list[Tombstone]) -> None:
        if paths := self._erase(tombstones, keeping=connection.objects.resolve(connection.remote.tracking)):
            self.adopted = True
            self._warnings.append(f"Erased purged text from {plural(len(paths), 'file')} here.")

    def _erase(self, tombstones: list[Tombstone], keeping: str | None) -> set[str]:
        plan, warnings = local.erase(self._store, tombstones, self._actor, keeping)
        self._warnings += warnings
        return {version.path for version in plan.files}

    def _warn_of_other_refs(self, connection: Connection) -> None:
        with suppress(RemoteError):
            if others := sorted(connection.network.refs(connection.remote)[0] - {connection.remote.ref}):
                guard = self._store.guard
                names = ", ".join(guard.safe_name(ref.split("/", 2)[2]) for ref in others[:_MAX_LISTED])
                self._warnings.append(
                    f"Other branches and tags on the remote may still hold the text: {names}. Delete them."
                )
