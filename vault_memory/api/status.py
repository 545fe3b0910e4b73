"""The state of the vault at a glance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from vault_memory import conversations as sessions
from vault_memory.base.errors import VaultError
from vault_memory.git import filters, side_branch
from vault_memory.git.repository import Repository
from vault_memory.importers.hermes.layout import directories_with_data
from vault_memory.learning import proposals
from vault_memory.learning.status import LearningStatus as LearningState
from vault_memory.learning.status import state as learning_state
from vault_memory.memory import standing
from vault_memory.memory.entries import caps
from vault_memory.memory.entries.results import Usage
from vault_memory.store import Store, projects
from vault_memory.store.caller import Caller
from vault_memory.store.format import layout
from vault_memory.store.format.entry import Problem
from vault_memory.store.format.layout import Folder
from vault_memory.store.read.catalog import Catalog, FolderCounts
from vault_memory.store.write import kept, left_out, missing
from vault_memory.store.write.journal import Journal
from vault_memory.sync.state import SyncStatus as SyncState
from vault_memory.sync.state import state as sync_state

T = TypeVar("T")
_Uncommitted = tuple[list[str], list[Problem], list[str | None]]


@dataclass(frozen=True)
class ProjectSummary:
    name: str
    entries: int
    remotes: tuple[str, ...]
    current: bool


@dataclass(frozen=True)
class Overview:
    folders: list[tuple[FolderCounts, Usage]]
    projects: list[ProjectSummary]
    problems: list[Problem]
    uncommitted: list[str]
    warnings: list[str]
    conversations: int  # those indexed so far
    skills: int
    standing: int
    proposals: str | None  # the line that announces them
    sync: SyncState
    learning: LearningState


def overview(store: Store, caller: Caller) -> Overview:
    config, archive = store.config, sessions.archive_of(store)
    tallies, troubled, skills = store.read(
        lambda view: (view.catalog.tallies(), problems(view.catalog), len(view.catalog.skill_keys()))
    )
    always = {
        Folder(target): FolderCounts(Folder(target), 0, 0, 0) for target in ("user", "memory", "failure")
    }
    learning = learning_state(store.home, config)
    warnings = [*config.warnings, *learning.warnings, *archive.warnings()]
    repository = Repository(store.vault.root)
    if operation := repository.unfinished():
        warnings.append(f"A git {operation} is unfinished. Writes wait until you finish or abort it.")

    if not tallies:
        warnings += (
            f"{directory} holds pi-hermes-memory's data. `vault-memory import hermes` brings it in."
            for directory in directories_with_data(store.home)
        )

    def unless_broken(part: Callable[[], T], otherwise: T) -> T:
        try:
            return part()
        except VaultError as error:
            warnings.append(str(error))
            return otherwise

    nothing: _Uncommitted = ([], [], [])
    changed, left, notices = unless_broken(lambda: _uncommitted(store, repository), nothing)
    explained = {problem.path for problem in troubled}
    troubled += (problem for problem in left if problem.path not in explained)
    warnings += filter(None, [*notices, kept.notice(store.vault)])
    return Overview(
        folders=[
            (tally, Usage(tally.core_chars, caps.cap(tally.folder, config)[0], tally.core + tally.extended))
            for tally in (always | {tally.folder: tally for tally in tallies}).values()
        ],
        projects=project_summaries(store, caller, tallies),
        problems=troubled,
        uncommitted=[
            store.guard.safe_name(p) for p in changed if layout.belongs(p) and not store.tree.skips(p)
        ],
        conversations=unless_broken(lambda: archive.counts()[0], 0),
        skills=skills,
        standing=unless_broken(lambda: len(standing.read(store)), 0),
        proposals=proposals.announcement(store),
        sync=sync_state(store),
        learning=learning,
        warnings=warnings,
    )


def _uncommitted(store: Store, repository: Repository) -> _Uncommitted:
    """Give the paths that were changed by hand, why some are left out of commits, and any warnings."""
    status, guard = repository.status(), store.guard
    gone = missing.find(repository, status)
    pending = Journal(repository).pending_paths()  # a write in progress is no hand edit
    changed = sorted({*status.staged, *status.unstaged}.difference(gone.paths, pending))
    notices = [
        gone.warning(),
        side_branch.warning(store.vault.root, status.branch),
        filters.warning(repository),
        *left_out.warnings(store.tree, status, guard),
    ]
    return changed, list(left_out.problems(store.tree, changed, guard)), notices


def project_summaries(store: Store, caller: Caller, tallies: list[FolderCounts]) -> list[ProjectSummary]:
    current = projects.current(store, caller)
    return [
        ProjectSummary(
            project.name,
            sum(tally.core + tally.extended for tally in tallies if tally.folder.project == project.name),
            project.remotes,
            current is not None and current.name == project.name,
        )
        for project in projects.known(store)
    ]


def problems(catalog: Catalog) -> list[Problem]:
    """What the loader found, and the ids that several files share."""
    found = catalog.problems()
    for first, *copies in map(catalog.named, catalog.repeated_ids()):
        message = f"{first.path} has the same id. Both are served; name them by path, or change one id."
        found += [Problem(copy.path, 1, "shared-id", message, withheld=False) for copy in copies]
    return found
