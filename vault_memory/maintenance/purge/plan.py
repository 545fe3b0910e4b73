"""Working out which files, commits and refs a purge changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vault_memory.base.errors import VaultError
from vault_memory.git import filters
from vault_memory.maintenance.purge.inventory import Inventory, StoredVersion
from vault_memory.maintenance.purge.redactor import Redactor
from vault_memory.maintenance.purge.rules import FileOutcome, PurgeRules
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.store.format import layout
from vault_memory.store.format.layout import project_of


@dataclass(frozen=True)
class PurgePlan:
    inventory: Inventory
    rules: PurgeRules
    files: dict[StoredVersion, str | None]  # each changed version's new path, or None if it is erased
    touched: dict[str, FileOutcome]  # commits that add, change or delete those files
    rewritten: set[str]  # commits that hold the text, and all that descend from them
    refs: dict[str, str]  # those that reach a rewritten commit, or are tags that hold the text
    proposals: list[str]  # refs that are deleted, because no hash matches a model's rewording

    @property
    def erased(self) -> list[StoredVersion]:
        return [version for version, result in self.files.items() if result is None]

    @property
    def first_rewritten(self) -> list[str]:
        return [c for c in self.rewritten if self.rewritten.isdisjoint(self.inventory.parents[c])]

    @property
    def projects(self) -> set[str]:
        folders = {project_of(version.path) for version in self.files}
        return {folder for folder in folders if folder and self.rules.marks("project", folder)}

    @property
    def is_published(self) -> bool:
        return any(ref.startswith("refs/remotes/") for ref in self.refs)


def plan_purge(
    inventory: Inventory, tombstones: Sequence[Tombstone], redactor: Redactor | None = None
) -> PurgePlan:
    """Plan a purge. Passing the `redactor` of an earlier plan avoids searching the same files again."""
    rules = PurgeRules(tombstones, inventory.everything, redactor)
    _refuse_filters(inventory, rules)
    files = {
        version: None if rules.erases(version) else rules.path(version.path)
        for version in filter(rules.changes, inventory.everything)
    }
    changed = {(version.path, version.blob) for version in files}
    paths = {path for path, _ in changed}
    erased = {version.path for version, result in files.items() if result is None}
    # The message of an edit or a deletion may quote what the file said before.
    touched: dict[str, FileOutcome] = {c.commit: "redacted" for c in inventory.changes if c.path in paths}
    touched |= {change.commit: "erased" for change in inventory.changes if change.path in erased}
    containing = {change.commit for change in inventory.changes if (change.path, change.blob) in changed}

    tags = [target for ref, target in inventory.refs.items() if ref.startswith("refs/tags/")]
    for name, data in inventory.objects.read_many([*inventory.parents, *tags]):
        headers, _, message = data.decode(errors="surrogateescape").partition("\n\n")
        # A file's name contains its first words, and plain git lists names in the message of a merge.
        if not erased.isdisjoint(message.split()):
            touched[name] = "erased"
            containing.add(name)
        elif rules.message(message) != message or rules.redactor.text(headers) != headers:
            containing.add(name)
    rewritten: set[str] = set()
    for commit, parents in inventory.parents.items():
        if commit in containing or not rewritten.isdisjoint(parents):
            rewritten.add(commit)

    refs = {
        ref: target
        for ref, target in inventory.refs.items()
        if target in rewritten
        or target in containing
        or (target in tags and inventory.objects.resolve(target) in rewritten)
    }
    affected = {*touched, *containing, *_proposing_again(inventory, files)}
    proposals = {ref: tip for ref, tip in _proposals(inventory).items() if tip in affected}
    return PurgePlan(inventory, rules, files, touched, rewritten, refs | proposals, [*proposals])


def _proposals(inventory: Inventory) -> dict[str, str]:
    return {ref: tip for ref, tip in inventory.refs.items() if ref.startswith("refs/heads/proposals/")}


def _proposing_again(inventory: Inventory, files: Mapping[StoredVersion, str | None]) -> set[str]:
    """Return the proposals with an entry from an erased one's conversation, since they quote it."""
    sessions = {version.keys.session for version, result in files.items() if result is None} - {None}
    tips = set(_proposals(inventory).values())
    proposed = [change for change in inventory.changes if change.commit in tips]
    blobs = {change.blob for change in proposed}
    quoting = {one.blob for one in inventory.committed if one.blob in blobs and one.keys.session in sessions}
    return {change.commit for change in proposed if change.blob in quoting}


def _refuse_filters(inventory: Inventory, rules: PurgeRules) -> None:
    """Refuse files with a git filter, since history holds its output, such as ciphertext, not their text."""
    searched = {
        version.path
        for version in inventory.committed
        if rules.has_secrets or layout.is_markdown(version.path) or rules.erases(version)
    }
    if found := filters.filtered(inventory.repository, searched):
        raise VaultError(
            f"Nothing was erased, since a purge cannot search filtered files. {filters.explanation(found)}"
        )
