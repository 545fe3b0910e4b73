"""What commits did to entries. Moves are paired here, since git's rename detection confuses small files."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from vault_memory.base import limits
from vault_memory.base.text import legible
from vault_memory.git import log
from vault_memory.git.log import Commit
from vault_memory.git.objects import EXECUTABLE, Blob
from vault_memory.store.format import layout
from vault_memory.store.format.document import Document, DocumentError
from vault_memory.store.format.loader import derived_id
from vault_memory.store.format.metadata import Metadata

MERGED_FROM = "merged_from"

DELETED = "deleted"
"""The `conflict_of` of an entry that one machine edited while another deleted it."""


def path_id(path: str) -> str:
    """Return the id of an entry that states none. History may hold a name that is not UTF-8."""
    return derived_id(path.encode(errors="backslashreplace").decode())


@dataclass(frozen=True)
class Version:
    """A file at one commit. It has not passed the loader, so mask whatever you show of it."""

    path: str
    data: bytes | None  # None when it was not read: it is too large, or an attachment
    executable: bool = dataclasses.field(default=False, compare=False)
    blob: str | None = dataclasses.field(default=None, compare=False)  # its id, if it was read from git

    @property
    def is_entry(self) -> bool:
        return layout.is_entry(self.path)

    @cached_property
    def document(self) -> Document | None:
        try:
            return Document.parse(self.data) if self.data and self.is_entry else None
        except DocumentError:
            return None

    @cached_property
    def stated_id(self) -> str | None:
        return Metadata(self.path, self.document).text("id") if self.document else None

    @property
    def id(self) -> str:
        return self.stated_id or self.path_id

    @property
    def path_id(self) -> str:
        return path_id(self.path)

    @cached_property
    def text(self) -> str:
        """An entry's body, or the whole of any other file."""
        return self.document.body if self.document else legible(self.data or b"").strip()

    @property
    def merged_from(self) -> list[str]:
        field = self.document.field(MERGED_FROM) if self.document else None
        values = [] if field is None else field.value if isinstance(field.value, list) else [field.value]
        return [value for value in values if value and isinstance(value, str)]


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
        name = Metadata(self.latest.path, self.latest.document).text("conflict_of")
        return None if name == DELETED else name


def edits(work_tree: Path, commits: Iterable[Commit], *, attachments: bool = False) -> dict[str, list[Edit]]:
    """Map each commit's id to its edits. A move is one edit. Attachments are read only if asked for."""
    changes = log.changes(work_tree, commits)
    wanted = (
        file
        for files in changes.values()
        for file in files
        if attachments or not layout.is_attachment(file.path)
    )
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


# How a deleted file is recognised in an added one, surest first.
_LIKENESSES: tuple[Callable[[Version], object], ...] = (
    lambda version: version.blob,
    lambda version: version.stated_id,
    lambda version: version.is_entry and not version.stated_id and PurePosixPath(version.path).name,
)


def _paired(by_path: list[Edit]) -> list[Edit]:
    paired = [edit for edit in by_path if edit.before and edit.after]
    deleted = [edit.latest for edit in by_path if not edit.after]
    added = {edit.latest.path: edit.latest for edit in by_path if not edit.before}
    for likeness in _LIKENESSES:
        if not (deleted and added):
            break
        alike = defaultdict(list)
        for version in reversed(added.values()):
            alike[likeness(version)].append(version)
        unmatched = []
        for version in deleted:
            if (mark := likeness(version)) and alike[mark]:
                paired.append(Edit(version, added.pop(alike[mark].pop().path)))
            else:
                unmatched.append(version)
        deleted = unmatched
    return [*(Edit(None, new) for new in added.values()), *paired, *(Edit(old, None) for old in deleted)]
