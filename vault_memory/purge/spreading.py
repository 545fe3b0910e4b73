"""A purge from end to end: here, on the remote, and on the clones that adopt it."""

from dataclasses import dataclass, replace

from vault_memory.errors import VaultError
from vault_memory.git import remote
from vault_memory.purge import erasing
from vault_memory.scanner import history
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store import Store
from vault_memory.sync.exchange import STILL_ON_THE_REMOTE, Plan, Synced, as_it_is, exchange, violated
from vault_memory.sync.link import MERGED, Link, linked, turn
from vault_memory.text import counted


@dataclass(frozen=True)
class Purged:
    synced: Synced | None  # None when the remote was not involved
    warnings: list[str]


def purge(store: Store, actor: str, tombstone: Tombstone | None = None) -> Purged:
    """Erase here, then on the remote. Without a tombstone, finish whatever an earlier purge left undone."""
    with turn(store):
        tombstones = [*erasing.unfinished(store), *filter(None, [tombstone])]
        erased = erasing.erase(store, tombstones, actor) if tombstones else None
    warnings = erased.warnings if erased else []
    concerns_remote = tombstone is None or (erased and erased.survey.is_published)
    if not (concerns_remote and remote.configured(store.home.vault)):
        return Purged(None, warnings)
    try:
        synced = _reconcile(store, actor, None, force=True)
    except VaultError as error:
        raise VaultError(
            f"{error}\nThe text is gone from this machine's files, but the remote may still hold it. "
            "Once that is dealt with, run `vault-memory purge --finish`.",
            **error.details,
        ) from error
    return Purged(synced, warnings + synced.warnings)


def adopt(store: Store, actor: str, url: str | None = None) -> Synced:
    """Accept the remote's rewritten history. Unsynced work is kept, minus what was purged."""
    return _reconcile(store, actor, url, force=False)


def _reconcile(store: Store, actor: str, url: str | None, *, force: bool) -> Synced:
    warnings: list[str] = []

    def planner(link: Link, tip: str | None) -> Plan:
        if tip is None:
            return Plan(None)
        objects = link.objects
        tombstones = history.tombstones_in(objects.git, ["HEAD", tip])
        there, here = violated(objects, tombstones, tip), violated(objects, tombstones, "HEAD")
        if there and not force:
            raise VaultError(STILL_ON_THE_REMOTE)
        if force and not there and not here:
            return as_it_is(link, tip)
        known = {stone.name for stone in history.tombstones_in(objects.git, ["HEAD"])}
        news = [stone for stone in tombstones if stone.name not in known or stone in here]
        if there and not here:
            # The tracking ref is rewritten with every other, and is then what we merge and replace.
            warnings.extend(erasing.erase(store, there, actor, spare="HEAD").warnings)
        elif there:
            warnings.extend(erasing.erase(store, [*{*there, *news}], actor).warnings)
        elif tombstones:
            applying = [stone if stone in news else stone.lasting() for stone in tombstones]
            erased = erasing.erase(store, applying, actor, spare=tip)
            warnings.extend(erased.warnings)
            if paths := {version.path for version in erased.survey.files}:
                warnings.append(f"Erased purged text from {counted(len(paths), 'file')} here.")
        theirs, merged = objects.resolve(link.remote.tracking), objects.resolve(MERGED)
        # The same tombstones on the same commits give the same commits, so this is an ordinary merge
        # unless something else has rewritten the remote.
        return Plan(theirs, merged if theirs and merged and not objects.descends(theirs, merged) else None)

    with linked(store, url) as link:
        synced = exchange(link, actor, planner)
    return replace(synced, warnings=warnings + synced.warnings)
