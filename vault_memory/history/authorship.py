"""Finding the commit that wrote one version of a file, so that a person can choose between versions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from vault_memory.git.log import Commit
from vault_memory.history import commits
from vault_memory.history.events import event
from vault_memory.store import Store
from vault_memory.store.format.identity import Version

_SET_BY_MERGES = ("id", "conflict_of")


@dataclass(frozen=True)
class Authorship:
    commit: str
    time: datetime
    actor: str
    machine: str | None


def of_versions(
    store: Store, history: Sequence[Commit], versions: Mapping[str, Version | None]
) -> dict[str, Authorship | None]:
    """Return who last wrote each version of one file, or None for a version that no commit has.

    The first version identifies the file. Another may be None, which stands for the file's deletion.
    """
    first = next(filter(None, versions.values()))
    edits = commits.trace(store.vault.root, history, first.id)

    def author(version: Version | None) -> Authorship | None:
        for commit in history:
            for edit in edits.get(commit.id, ()):
                is_copy = commit.is_merge and not edit.before  # a merge keeps a version that another wrote
                if not is_copy and _content(edit.before) != _content(edit.after) == _content(version):
                    masked = event(commit, None, store.guard, undone=False)
                    return Authorship(masked.commit, masked.time, masked.actor, masked.machine)
        return None

    return {name: author(version) for name, version in versions.items()}


def _content(version: Version | None) -> object:
    if version is None:
        return None
    fields = version.document.fields if version.document else ()
    return version.text, {field.name: field.value for field in fields if field.name not in _SET_BY_MERGES}
