"""A purge from end to end: here, on the remote, and on the clones that adopt it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.git import remote
from vault_memory.git.remote import MERGED, RemoteError
from vault_memory.maintenance.purge import local
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.maintenance.purge.plan import survey
from vault_memory.scanner import commits
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store import Store
from vault_memory.sync.remote_session import RemoteSession, linked, look, turn
from vault_memory.sync.run import (
    STILL_ON_THE_REMOTE,
    Synced,
    SyncPlan,
    as_it_is,
    exchange,
    holds_a_vault,
    rejoin,
    violated,
)

_NAMED = 10


@dataclass(frozen=True)
class Purged:
    here: bool  # whether anything was erased on this machine
    remote: str | None  # set when its history was replaced
    warnings: list[str]


def catch_up(store: Store) -> list[str]:
    """Fetch, since the remote may hold the text without our knowing. Give warnings."""
    try:
        look(store)
    except RemoteError:
        return ["The remote did not answer. If it gained the text since the last sync, purge again later."]
    return []


def purge(store: Store, actor: str, tombstone: Tombstone | None = None) -> Purged:
    """Erase here, then on the remote. Without a tombstone, finish whatever an earlier purge left undone."""
    with turn(store):
        tombstones = [*local.unfinished(store), *filter(None, [tombstone])]
        erased = local.erase(store, tombstones, actor) if tombstones else None
    warnings = erased.warnings if erased else []
    concerns_remote = tombstone is None or (erased and erased.survey.is_published)
    if not (concerns_remote and remote.configured(store.vault.root)):
        return Purged(bool(erased), None, warnings)
    reconciler = _Reconciler(store, actor, may_force=True)
    try:
        synced = reconciler.sync()
    except VaultError as error:
        raise VaultError(
            f"{error}\nThe text is gone from this machine's files, but the remote may still hold it. "
            "Once that is dealt with, run `vault-memory purge --finish`.",
            **error.details,
        ) from error
    replaced = synced.remote if reconciler.forced else None
    return Purged(bool(erased) or reconciler.adopted, replaced, [*warnings, *synced.warnings])


def adopt(store: Store, actor: str, url: str | None = None) -> Synced:
    """Accept the remote's rewritten history. Unsynced work is kept, minus what was purged.

    What the remote lacks for any other reason is held back, if that is much.
    """
    return _Reconciler(store, actor, may_force=False).sync(url)


class _Reconciler:
    """A sync that first applies each side's purges to the other side's history."""

    def __init__(self, store: Store, actor: str, *, may_force: bool) -> None:
        self.forced = self.adopted = False
        self._store, self._actor, self._may_force = store, actor, may_force
        self._warnings: list[str] = []

    def sync(self, url: str | None = None) -> Synced:
        with linked(self._store, url) as link:
            synced = exchange(link, self._actor, self._plan)
            if self.forced:
                self._mention_other_refs(link)
        return replace(synced, warnings=(*self._warnings, *synced.warnings))

    def _plan(self, link: RemoteSession, tip: str | None) -> SyncPlan:
        if tip is None:
            return SyncPlan(None)
        objects = link.objects
        tombstones = commits.tombstones_in(objects.git, ["HEAD", tip])
        ours, theirs = ({s.name for s in commits.tombstones_in(objects.git, [end])} for end in ("HEAD", tip))
        there, here = violated(objects, tombstones, tip), violated(objects, tombstones, "HEAD")
        # Another purge may have renamed the commits that ours marks, so there we look for the text itself.
        unsent = [stone for stone in tombstones if stone.name not in theirs and stone not in there]
        if unsent and theirs - ours and survey(Inventory(objects.repository, "HEAD"), unsent).is_published:
            there += unsent
        if there and not self._may_force:
            raise VaultError(STILL_ON_THE_REMOTE)
        if self._may_force and not there and not here:
            return as_it_is(link, tip)
        self.forced |= bool(there)
        news = [stone for stone in tombstones if stone.name not in ours or stone in here]
        if set(there) & set(here):
            self._erase([*{*there, *news}], spare=None)
        else:
            if there:
                # The tracking ref is rewritten with every other, and is then what we merge and replace.
                self._erase(there, spare="HEAD")
            if news or (tombstones and not there):
                self._adopt(link, [stone if stone in news else stone.lasting() for stone in tombstones])
        cleaned, merged = objects.resolve(link.remote.tracking), objects.resolve(MERGED)
        # The same tombstones on the same commits give the same commits, so this is an ordinary merge
        # unless something else has rewritten the remote.
        if not (cleaned and merged) or objects.descends(cleaned, merged):
            return SyncPlan(cleaned)
        # A repository that was created anew has dropped nothing on purpose.
        return SyncPlan(cleaned, merged) if holds_a_vault(objects, cleaned) else rejoin(link, cleaned)

    def _adopt(self, link: RemoteSession, tombstones: list[Tombstone]) -> None:
        if paths := self._erase(tombstones, spare=link.objects.resolve(link.remote.tracking)):
            self.adopted = True
            self._warnings.append(f"Erased purged text from {plural(len(paths), 'file')} here.")

    def _erase(self, tombstones: list[Tombstone], spare: str | None) -> set[str]:
        erased = local.erase(self._store, tombstones, self._actor, spare)
        self._warnings += erased.warnings
        return {version.path for version in erased.survey.files}

    def _mention_other_refs(self, link: RemoteSession) -> None:
        with suppress(RemoteError):
            if others := sorted(link.network.refs(link.remote)[0] - {link.remote.ref}):
                names = ", ".join(
                    self._store.guard.safe_name(ref.split("/", 2)[2]) for ref in others[:_NAMED]
                )
                self._warnings.append(
                    f"Other branches and tags on the remote may still hold the text: {names}. Delete them."
                )
