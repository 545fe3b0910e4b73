"""The state of the vault at a glance."""

from dataclasses import dataclass

from vault_memory import projects, sessions
from vault_memory.caller import Caller
from vault_memory.entry import Problem
from vault_memory.errors import VaultError
from vault_memory.git.repository import Repository
from vault_memory.memories import caps
from vault_memory.memories.results import Usage
from vault_memory.store import Store, layout
from vault_memory.store.catalog import Catalog, Tally
from vault_memory.store.layout import Folder


@dataclass(frozen=True)
class ProjectSummary:
    name: str
    entries: int
    remotes: tuple[str, ...]
    current: bool


@dataclass(frozen=True)
class Overview:
    folders: list[tuple[Tally, Usage]]
    projects: list[ProjectSummary]
    problems: list[Problem]
    uncommitted: list[str]
    warnings: list[str]
    conversations: int  # those indexed so far


def overview(store: Store, caller: Caller) -> Overview:
    config = store.config
    tallies, troubled = store.read(lambda view: (view.catalog.tallies(), problems(view.catalog)))
    always = {Folder(target): Tally(Folder(target), 0, 0, 0) for target in ("user", "memory", "failure")}
    folders = [
        (tally, Usage(tally.core_chars, caps.cap(tally.folder, config)[0], tally.core + tally.extended))
        for tally in (always | {tally.folder: tally for tally in tallies}).values()
    ]

    repository, warnings, uncommitted = Repository(store.home.vault), [*config.warnings], []
    if operation := repository.unfinished():
        warnings.append(f"A git {operation} is unfinished. Writes wait until you finish or abort it.")
    try:
        status, guard = repository.status(), store.guard
        changed = sorted({*status.staged, *status.unstaged})
        uncommitted = [
            guard.shown(path) for path in changed if layout.belongs(path) and not store.tree.skips(path)
        ]
    except VaultError as error:
        warnings.append(f"{error} Run `vault-memory doctor`.")
    archive, conversations = sessions.archive_of(store), 0
    try:
        conversations, _ = archive.counts()
    except VaultError as error:
        warnings.append(str(error))
    summaries = project_summaries(store, caller, tallies)
    return Overview(folders, summaries, troubled, uncommitted, warnings + archive.warnings(), conversations)


def project_summaries(store: Store, caller: Caller, tallies: list[Tally]) -> list[ProjectSummary]:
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
