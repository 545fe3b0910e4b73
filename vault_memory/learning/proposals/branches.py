"""Storage of proposals. Each is one commit on the branch `proposals/ID`.

The commit's diff holds the texts. Its trailers group the files into changes:

    Change: 2 ["memory/kept.md", "memory/merged-away.md"] Both say when deploys go out.

An addition also names the role, the turn and the words that it rests on:

    Support: 3 user 12 we deploy on Tuesdays
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from vault_memory.base import hints
from vault_memory.base.dates import age
from vault_memory.base.errors import VaultError, suggestion
from vault_memory.base.text import plural
from vault_memory.git import branches, log
from vault_memory.git.log import Commit
from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import Repository
from vault_memory.history.versions import Edit, edits
from vault_memory.learning.proposals.proposal import Change, Proposal, Support
from vault_memory.store import Store
from vault_memory.store.format import layout

_FOLDER = "proposals"
_ID = re.compile(r"[a-z0-9]{1,20}")
_CHANGE = re.compile(r'(?P<number>\d{1,9}) (?P<paths>\[(?:"(?:[^"\\]|\\.)*",? ?)+]) ?(?P<reason>.*)')
_SUPPORT = re.compile(r"(?P<number>\d{1,9}) (?P<role>[a-z]+) (?P<turn>\d{1,9}) ?(?P<quote>.*)")


def waiting(store: Store) -> list[Proposal]:
    """Return the proposals that nobody has decided, oldest first."""
    vault = store.vault.root
    tips = branches.tips(vault, _FOLDER)
    commits = log.commits_by_id(vault, tips.values())
    ours = {commit.id: commit for commit in commits if commit.action == "propose" and commit.parents}
    by_commit = edits(vault, ours.values())
    found = (_read(name, ours[tip], by_commit[tip]) for name, tip in tips.items() if tip in ours)
    usable = (proposal for proposal in found if proposal.changes and _ID.fullmatch(proposal.id))
    return sorted(usable, key=lambda proposal: proposal.created)


def find(store: Store, name: str) -> Proposal:
    """Return the waiting proposal with this id or branch name."""
    proposals = {proposal.id: proposal for proposal in waiting(store)}
    if found := proposals.get(name.strip().lower().removeprefix(f"{_FOLDER}/")):
        return found
    hint = suggestion(name, proposals)
    raise VaultError(f"No proposal with that id is waiting.{hint} See `{hints.command('review list')}`.")


def announcement(store: Store) -> str | None:
    """Return a line that says how many proposals wait. If none does, this runs no git."""
    proposals = waiting(store)
    if not proposals:
        return None
    verb, which = ("waits", "made") if len(proposals) == 1 else ("wait", "the oldest made")
    command = hints.command("review")
    quoted = f"`{command}`" if " " in command else command  # a slash command needs no quotes
    return (
        f"{plural(len(proposals), 'memory proposal')} {verb} for review, "
        f"{which} {age(proposals[0].created)}. Run {quoted}."
    )


def save(repository: Repository, proposal: Proposal) -> None:
    """Write the branch, or delete it if no change is left. Everything in it must have been scanned."""
    branch = f"{_FOLDER}/{proposal.id}"
    if not proposal.changes:
        branches.delete(repository, branch)
        return
    files = {path: data for change in proposal.changes for path, data in change.files.items()}
    branches.write(repository, branch, proposal.base, files, message(proposal), proposal.created)


def message(proposal: Proposal) -> CommitMessage:
    return CommitMessage(
        subject=proposal.title,
        action="propose",
        actor=proposal.actor,
        session=proposal.session,
        trailers=tuple(line for change in proposal.changes for line in trailers(change)),
    )


def trailers(change: Change) -> Iterator[str]:
    paths = json.dumps([entry.path for entry in change.subjects], ensure_ascii=False)
    yield f"Change: {change.number} {paths} {change.reason}"
    if support := change.support:
        yield f"Support: {change.number} {support.role} {support.turn} {support.quote}"


def _read(name: str, commit: Commit, commit_edits: list[Edit]) -> Proposal:
    by_path = {edit.sides[0].path: edit for edit in commit_edits}
    supports = {
        parts["number"]: Support(parts["role"], int(parts["turn"]), parts["quote"])
        for parts in filter(None, map(_SUPPORT.fullmatch, commit.trailers("Support")))
    }
    changes = (_change(line, by_path, supports) for line in commit.trailers("Change"))
    return Proposal(
        id=name,
        title=commit.subject,
        created=commit.time,
        actor=commit.actor,
        session=commit.session,
        base=commit.parents[0],
        changes=tuple(filter(None, changes)),
    )


def _change(line: str, by_path: Mapping[str, Edit], supports: Mapping[str, Support]) -> Change | None:
    """Parse a trailer. Return None if a file that it names is missing, as after a purge."""
    parts = _CHANGE.fullmatch(line)
    if not parts:
        return None
    try:
        changed = [by_path[path] for path in json.loads(parts["paths"])]
    except (KeyError, ValueError):
        return None
    if not all(edit.sides[0].is_entry for edit in changed):
        return None
    sources = tuple(edit.before for edit in changed if edit.before)
    change = Change(int(parts["number"]), sources, changed[0].after, parts["reason"])
    if len(sources) == len(changed):
        return change
    if len(changed) > 1 or parts["number"] not in supports:
        return None
    project = change.folder.project
    project_file = by_path.get(layout.project_file(project)) if project else None
    return replace(
        change, support=supports[parts["number"]], project_file=project_file.after if project_file else None
    )
