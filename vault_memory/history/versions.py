"""What commits did to entries and other files. A moved entry counts as one edit."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from vault_memory.base import limits
from vault_memory.git import log
from vault_memory.git.log import Commit
from vault_memory.git.objects import EXECUTABLE, Blob
from vault_memory.store.format import fields, layout
from vault_memory.store.format.identity import Version, follow


@dataclass(frozen=True)
class Edit:
    """What one commit did to one entry, or to one other file."""

    before: Version | None
    after: Version | None

    @property
    def sides(self) -> list[Version]:
        return [side for side in (self.before, self.after) if side]

    @property
    def latest(self) -> Version:
        return self.sides[-1]

    @property
    def absorbed(self) -> list[str]:
        """The ids of the entries that this edit merged in."""
        if not (self.before and self.after):
            return []
        return [name for name in self.after.merged_from if name not in self.before.merged_from]

    @property
    def split_from(self) -> str | None:
        """The id of the entry whose other version a sync kept in this new file."""
        if self.before or not self.latest.document:
            return None
        name = fields.CONFLICT_OF.value(self.latest.document)
        return None if name == fields.DELETED else name


def edits(work_tree: Path, commits: Iterable[Commit], *, attachments: bool = False) -> dict[str, list[Edit]]:
    """Map each commit's id to its edits. Attachments are read only if asked for."""
    changes = log.changes(work_tree, commits)
    wanted = (file for file in chain(*changes.values()) if attachments or not layout.is_attachment(file.path))
    ids = {side.id for file in wanted for side in (file.old, file.new) if side}
    blobs = log.blobs(work_tree, ids, limits.ATTACHMENT_BYTES if attachments else limits.FILE_BYTES)

    def version(path: str, blob: Blob | None) -> Version | None:
        if blob is None:
            return None
        data = blobs.get(blob.id)
        fits = data is not None and len(data) <= layout.size_limit(path)
        return Version(path, data if fits else None, blob.mode == EXECUTABLE, blob.id)

    return {
        commit: _paired([Edit(version(file.path, file.old), version(file.path, file.new)) for file in files])
        for commit, files in changes.items()
    }


def _paired(by_path: list[Edit]) -> list[Edit]:
    """Join each deletion with the addition that it moved to, if there is one."""
    deleted = {edit.latest.path: edit.latest for edit in by_path if not edit.after}
    added = {edit.latest.path: edit.latest for edit in by_path if not edit.before}
    moves = follow(deleted.values(), added.values(), "likely")
    paired = [edit for edit in by_path if edit.before and edit.after]
    paired += [Edit(deleted.pop(old), added.pop(new)) for old, new in moves.items()]
    return [*(Edit(None, v) for v in added.values()), *paired, *(Edit(v, None) for v in deleted.values())]
