"""A sync from start to end: commit hand edits, fetch, merge, scan, push."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from vault_memory.base.errors import VaultError
from vault_memory.base.results import WriteResult
from vault_memory.base.text import plural
from vault_memory.git import skipped
from vault_memory.git.objects import Objects
from vault_memory.git.remote import MERGED, RemoteError, RemoteTimeoutError
from vault_memory.git.repository import BRANCH
from vault_memory.scanner import commits as history
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.write.transaction import Transaction
from vault_memory.sync import deletions
from vault_memory.sync.deletions import HeldBack, Hold
from vault_memory.sync.integrate import Joined, join
from vault_memory.sync.remote_session import USUAL_BRANCHES, RemoteSession, linked, require_vault
from vault_memory.sync.state import CUT_SHORT, SyncRecord, flagged, skipped_lines, unfinished_purges
from vault_memory.sync.summary import ChangeSummary

STILL_ON_THE_REMOTE = (
    "The remote still holds text that was purged, so nothing was synced. "
    "Run `vault-memory purge --finish` to erase it there."
)

_ATTEMPTS = 8


@dataclass(frozen=True)
class DeletionDecision:
    deletions: HeldBack
    drop: bool  # whether they were deleted here, or sent back to the remote


@dataclass(frozen=True, kw_only=True)
class Synced(WriteResult):
    commit: str
    remote: str
    received: ChangeSummary
    sent: ChangeSummary
    conflicts: list[str]  # paths of flagged entries
    held_back: HeldBack | None  # deletions that wait for a person's decision
    decision: DeletionDecision | None = None


@dataclass(frozen=True)
class SyncPlan:
    """How to meet the remote's tip."""

    theirs: str | None  # what to join; a purge puts a cleaned copy of the tip here, to be forced
    replay_from: str | None = None
    rejoining: bool = False


Planner = Callable[[RemoteSession, str | None], SyncPlan]


def sync(
    store: Store, actor: str, url: str | None = None, *, attended: bool = True, keep: bool = False
) -> Synced:
    """Sync with the remote, which `url` sets first. It never forces, and never rewrites history.

    With `keep`, a remote that was rewritten or created anew is merged, where it would be refused.
    """
    with linked(store, url, attended=attended) as link:
        return exchange(link, actor, partial(as_it_is, keep=keep))


def decide(store: Store, actor: str, first: Synced, *, drop: bool) -> Synced:
    """Delete the files that a sync held back, or keep them on every machine. Sync again, and report both."""
    held_back = first.held_back
    assert held_back
    with linked(store) as link:
        store.write(lambda transaction: deletions.decide(transaction, held_back, actor, drop=drop))
        second = exchange(link, actor, as_it_is)
    earlier = [warning for warning in first.warnings if warning != str(held_back)]
    return replace(
        second,
        received=first.received + second.received + ChangeSummary(removed=held_back.count if drop else 0),
        sent=first.sent + second.sent,
        warnings=tuple(dict.fromkeys([*earlier, *second.warnings])),
        decision=DeletionDecision(held_back, drop),
    )


def exchange(link: RemoteSession, actor: str, planner: Planner) -> Synced:
    """Merge and push until a push wins its race."""
    if any(marker.stat().st_size for marker in unfinished_purges(link.store.vault)):
        # What it was to erase may not have left this machine yet.
        raise VaultError(f"Nothing was synced. {CUT_SHORT}")
    try:
        tip = link.fetch()
    except RemoteError:
        with suppress(VaultError):
            link.store.write(lambda _: None)  # hand edits are committed even so
        raise
    first: Joined | None = None
    warnings: list[str] = []
    for attempt in range(1, _ATTEMPTS + 1):
        plan = planner(link, tip)
        joined = _merge(link, actor, plan, warnings)
        first = first or joined
        try:
            if joined.shared != tip:
                link.push(joined.shared, plan.theirs, replacing=tip if plan.theirs != tip else None)
            break
        except RemoteTimeoutError:
            raise
        except RemoteError:
            time.sleep(random.uniform(0, 0.1 * attempt))
            lost_to, tip = tip, link.fetch()
            if tip == lost_to or attempt == _ATTEMPTS:
                raise
    assert first
    return _report(link, first.before, plan.theirs, joined, [*dict.fromkeys(warnings)])


def violated(objects: Objects, tombstones: list[Tombstone], *revisions: str) -> list[Tombstone]:
    """Give the purges whose old history is among these commits."""
    commits = objects.commits(*revisions) if tombstones else []
    return [stone for stone in tombstones if any(stone.marks("commit", commit) for commit in commits)]


def as_it_is(link: RemoteSession, tip: str | None, *, keep: bool = False) -> SyncPlan:
    """Take the remote's tip, unless either history has been rewritten."""
    objects, merged = link.objects, link.objects.resolve(MERGED)
    if tip and tip == merged:
        return SyncPlan(tip)
    tombstones = history.tombstones_in(objects.git, ["HEAD", tip]) if tip else []
    if tip and violated(objects, tombstones, tip):
        raise VaultError(STILL_ON_THE_REMOTE)
    # After `git pull --rebase` the old history is no longer the branch's, but git still has it.
    if violated(objects, tombstones, "HEAD", MERGED):
        raise VaultError(
            "Another machine purged text that this one still holds, so nothing was synced. "
            "Run `vault-memory sync --adopt`, which erases it here and keeps your unsynced memories."
        )
    if merged and not (tip and objects.descends(tip, merged)):
        if keep:
            return rejoin(link, tip)
        raise VaultError(
            "The remote's history was rewritten or lost since the last sync, so nothing was synced. "
            + _advice(objects, tip, merged)
        )
    return SyncPlan(tip)


def rejoin(link: RemoteSession, tip: str | None) -> SyncPlan:
    """Forget what the remote once held, and meet it as a new one."""
    if tip:
        require_vault(link.objects, link.remote, tip)
    link.objects.set_refs({MERGED: None})
    return SyncPlan(tip, rejoining=True)


def holds_a_vault(objects: Objects, commit: str) -> bool:
    return bool(objects.tree(commit, layout.SETTINGS))


def _advice(objects: Objects, tip: str | None, merged: str) -> str:
    if not (tip and holds_a_vault(objects, tip)):
        return (
            "It holds no vault now, as if it had been created anew. Nothing is lost here: "
            "`vault-memory sync --keep` sends it all of this vault, with its history."
        )
    keep = "`vault-memory sync --keep` joins the two, and loses nothing of either."
    adopt = "`vault-memory sync --adopt`, which keeps your unsynced memories and asks before it drops many."
    if not objects.merge_bases(tip, merged):
        return f"It now holds an unrelated vault. {keep} Only if it is meant to replace this one, run {adopt}"
    return f"{keep} If the rewrite was meant, run {adopt}"


def _merge(link: RemoteSession, actor: str, plan: SyncPlan, warnings: list[str]) -> Joined:
    def step(transaction: Transaction) -> Joined:
        head, branch = transaction.status.head, transaction.status.branch
        assert head
        if branch not in (*USUAL_BRANCHES, link.remote.branch):
            raise VaultError(f"The vault is on the branch {branch}. There, run `git switch {BRANCH}`.")
        warnings.extend(transaction.warnings)
        joined = Joined(head, head, head)
        if plan.theirs:
            choices = SyncRecord.load(link.store.vault).choices
            joined = join(
                transaction, plan.theirs, actor, choices, plan.replay_from, rejoining=plan.rejoining
            )
            Objects(transaction.repository).set_refs({MERGED: plan.theirs})
        if staged := transaction.status.staged:
            warnings.append(
                f"Not sent: {plural(len(staged), 'file')} staged in git. Run `vault-memory commit` first."
            )
        warnings.extend(joined.warnings)
        return joined

    return link.store.write(step)


def _report(
    link: RemoteSession, before: str, theirs: str | None, joined: Joined, warnings: list[str]
) -> Synced:
    store, objects, guard = link.store, link.objects, link.store.guard
    ends = (before, joined.after), (theirs, joined.shared)
    received, sent = (objects.difference(old, new) if old != new else {} for old, new in ends)
    not_here = skipped.read(objects.repository.git_dir)
    warnings += skipped_lines(not_here, guard)
    # The merge began by looking at every file.
    arrived = [path for path in received if path not in not_here and not store.tree.skips(path)]
    problems, conflicts = store.reader.read(
        lambda view: (view.catalog.problems(), flagged(view)), guard, arrived
    )
    if masked := {problem.path for problem in problems if problem.masked}:
        warnings.append(
            f"{plural(len(masked), 'note')} with a suspected secret, which models see masked. "
            "No change to such a note is sent. See `vault-memory status`."
        )
    if withheld := {problem.path for problem in problems if problem.withheld} - masked:
        warnings.append(f"{plural(len(withheld), 'file')} withheld from models. See `vault-memory status`.")
    hold = Hold.find(objects) if joined.after != joined.shared else None
    held_back = hold.report(guard) if hold else None
    if held_back:
        warnings.append(str(held_back))
    return Synced(
        commit=joined.after,
        remote=link.remote.shown,
        received=ChangeSummary.of(received, guard),
        sent=ChangeSummary.of(sent, guard),
        conflicts=[entry.path for entry in conflicts],
        held_back=held_back,
        warnings=tuple(warnings),
    )
