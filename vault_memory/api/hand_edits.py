"""Editing a file of the vault, and committing the owner's edits without waiting for the next write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vault_memory.api.client import Client
from vault_memory.api.dialog import Dialog
from vault_memory.api.serialize import Json, to_json
from vault_memory.base import hints
from vault_memory.base.errors import VaultError
from vault_memory.base.results import WriteResult
from vault_memory.base.text import plural, printable
from vault_memory.memory.entries import hand_edits

_FILES_SHOWN = 20
_NOT_DELETED = (
    "Nothing was deleted. To delete them, add --yes. `vault-memory doctor --restore` brings them back."
)


@dataclass(frozen=True, kw_only=True)
class CommittedEdits(WriteResult):
    message: str
    paths: list[str]
    listing: str = ""  # names the files that were deleted without asking


class UnconfirmedDeletionsError(VaultError):
    """Many files are missing, and nobody could be asked whether to delete them. `listing` names them."""

    def __init__(self, listing: str, **details: object) -> None:
        super().__init__(_NOT_DELETED, **details)
        self.listing = listing


@to_json.register
def _edits_json(edits: CommittedEdits) -> Json:
    warnings = list(edits.warnings)
    return {"message": edits.message, "commit": edits.commit, "paths": edits.paths, "warnings": warnings}


def edit(client: Client, name: str, editor: Callable[[Path], None]) -> CommittedEdits:
    """Let `editor` change the file with this id or path, and commit it."""
    return _result(hand_edits.edit(client.store, name, editor))


def commit(client: Client, *, yes: bool = False, dialog: Dialog | None = None) -> CommittedEdits:
    """Commit hand edits. If many files are missing, their deletion needs `yes` or a person's consent."""
    first = hand_edits.commit(client.store)
    if not (count := len(first.missing)):
        return _result(first)

    shown = list(map(client.store.guard.safe_name, first.missing[:_FILES_SHOWN]))
    listing = _listing(shown, count)
    if not yes:
        if dialog is None:
            raise UnconfirmedDeletionsError(
                listing, commit=first.commit, paths=first.paths, missing=shown, missing_count=count
            )
        if not dialog.confirm("Delete them?", listing):
            raise VaultError(_NOT_DELETED)
    second = hand_edits.commit(client.store, confirmed=first.missing)
    both = replace(second, paths=[*first.paths, *second.paths])
    return _result(both, f" `{hints.command('undo')}` takes the deletions back.", listing if yes else "")


def _listing(shown: Sequence[str], count: int) -> str:
    lines = [f"{plural(count, 'file')} would be deleted on every machine:"]
    lines += (f"  {printable(path)}" for path in shown)
    if count > len(shown):
        lines.append(f"  and {count - len(shown):,} more")
    return "\n".join(lines)


def _result(done: hand_edits.Committed, hint: str = "", listing: str = "") -> CommittedEdits:
    files = plural(len(done.paths), "file")
    message = f"Committed {files} as {done.commit[:8]}.{hint}" if done.commit else "Nothing to commit."
    warnings = [*done.warnings, *map(str, done.withheld[:_FILES_SHOWN])]
    if len(done.withheld) > _FILES_SHOWN:
        warnings.append(f"`vault-memory status` lists {len(done.withheld) - _FILES_SHOWN:,} more.")
    return CommittedEdits(
        message=message, commit=done.commit, paths=done.paths, warnings=tuple(warnings), listing=listing
    )
