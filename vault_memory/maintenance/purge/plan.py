"""Working out what a purge would change, which is also its preview."""

from collections.abc import Sequence
from dataclasses import dataclass

from vault_memory.base.errors import VaultError
from vault_memory.git import filters
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.maintenance.purge.redactor import PurgeFilter, Touch, project_of
from vault_memory.maintenance.purge.secrets import Redactor
from vault_memory.maintenance.purge.versions import StoredVersion
from vault_memory.scanner import commits
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store.format import layout


@dataclass(frozen=True)
class PurgePlan:
    holdings: Inventory
    sieve: PurgeFilter
    files: dict[
        StoredVersion, str | None
    ]  # the versions that change, each with its new path, or None if it goes
    touched: dict[str, Touch]  # commits that add, change or delete those files
    rewritten: set[str]  # commits that hold the text, and all that descend from them
    refs: dict[str, str]  # those that reach a rewritten commit, or are tags that hold the text
    proposals: list[str]  # refs that are deleted, because a model's rewording would pass any hash

    @property
    def erased(self) -> list[StoredVersion]:
        return [version for version, result in self.files.items() if result is None]

    @property
    def first_rewritten(self) -> list[str]:
        return [c for c in self.rewritten if self.rewritten.isdisjoint(self.holdings.parents[c])]

    @property
    def projects(self) -> set[str]:
        folders = {project_of(version.path) for version in self.files}
        return {folder for folder in folders if folder and self.sieve.marks("project", folder)}

    @property
    def is_published(self) -> bool:
        return any(ref.startswith("refs/remotes/") for ref in self.refs)


def survey(
    holdings: Inventory, tombstones: Sequence[Tombstone], redactor: Redactor | None = None
) -> PurgePlan:
    """The `redactor` of an earlier survey saves searching the same files again."""
    sieve, git = PurgeFilter(tombstones, holdings.everything, redactor), holdings.objects.git
    _refuse_filters(holdings, sieve)
    files = {
        version: None if sieve.erases(version) else sieve.path(version.path)
        for version in filter(sieve.changes, holdings.everything)
    }
    changed = {(version.path, version.blob) for version in files}
    paths = {path for path, _ in changed}
    erased = {version.path for version, result in files.items() if result is None}
    # The message of an edit or a deletion may quote what the file said before.
    touched: dict[str, Touch] = {c.commit: "redacted" for c in holdings.changes if c.path in paths}
    touched |= {change.commit: "erased" for change in holdings.changes if change.path in erased}
    holders = {change.commit for change in holdings.changes if (change.path, change.blob) in changed}

    tags = [target for ref, target in holdings.refs.items() if ref.startswith("refs/tags/")]
    for name, data in commits.read_objects(git, [*holdings.parents, *tags]):
        headers, _, message = data.decode(errors="surrogateescape").partition("\n\n")
        # A file's name spells its first words, and plain git lists names in the message of a merge.
        if not erased.isdisjoint(message.split()):
            touched[name] = "erased"
            holders.add(name)
        elif sieve.message(message) != message or sieve.redactor.text(headers) != headers:
            holders.add(name)
    rewritten: set[str] = set()
    for commit, parents in holdings.parents.items():
        if commit in holders or not rewritten.isdisjoint(parents):
            rewritten.add(commit)

    refs = {
        ref: target
        for ref, target in holdings.refs.items()
        if target in rewritten
        or target in holders
        or (target in tags and holdings.objects.resolve(target) in rewritten)
    }
    proposals = [
        ref
        for ref, target in refs.items()
        if ref.startswith("refs/heads/proposals/") and (target in touched or target in holders)
    ]
    return PurgePlan(holdings, sieve, files, touched, rewritten, refs, proposals)


def _refuse_filters(holdings: Inventory, sieve: PurgeFilter) -> None:
    """History holds what a filter made of a file, such as ciphertext, in which we would find nothing."""
    searched = {
        version.path
        for version in holdings.committed
        if sieve.seeks_secrets or layout.is_markdown(version.path) or sieve.erases(version)
    }
    if found := filters.filtered(holdings.repository, searched):
        raise VaultError(
            f"Nothing was erased, since a purge cannot search filtered files. {filters.explanation(found)}"
        )
