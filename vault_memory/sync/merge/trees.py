"""Merging two trees.

No edit is lost or applied to another entry, and the result is the same whichever side is local.
"""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePosixPath
from typing import NamedTuple

from vault_memory.base.errors import VaultError
from vault_memory.base.text import canonical, legible
from vault_memory.git.objects import EXECUTABLE, FILE, Blob, Tree
from vault_memory.scanner import scan
from vault_memory.store.format import fields, layout
from vault_memory.store.format.document import Document
from vault_memory.store.format.identity import differ_in_id
from vault_memory.sync.merge import name_clashes, projects
from vault_memory.sync.merge.files import changed, merge_entry, merge_file, with_keys
from vault_memory.sync.merge.lines import Keep
from vault_memory.sync.merge.pairing import Blobs, follow, is_entry, version_of


class _File(NamedTuple):
    blob: Blob
    path: str


@dataclass(frozen=True)
class FileConflict:
    """A file, other than an entry, in which both sides changed the same lines. A person must choose."""

    path: str
    local: Blob
    remote: Blob

    @property
    def key(self) -> str:
        """Identify the path and both versions, so that a choice never applies to text that nobody saw."""
        # Choices are stored under this key, so its spelling must not follow the names of our classes.
        local, remote = (f"Blob(id={blob.id!r}, mode={blob.mode!r})" for blob in (self.local, self.remote))
        return sha256(f"Held(path={self.path!r}, local={local}, remote={remote})".encode()).hexdigest()[:20]


@dataclass
class Merged:
    tree: dict[str, Blob] = field(default_factory=dict)
    restored: list[str] = field(default_factory=list)  # not entries; edited on one side, deleted on the other
    copied: list[str] = field(default_factory=list)  # attachments whose two versions were both kept
    conflicts: list[FileConflict] = field(default_factory=list)  # if there are any, `tree` is incomplete


def merge(base: Tree, local: Tree, remote: Tree, blobs: Blobs, choices: Mapping[str, Keep]) -> Merged:
    """Merge two trees with their base. `choices` resolves file conflicts, by their `key`."""
    base, local, remote = projects.align(base, local, remote, blobs)
    (in_local, new_local), (in_remote, new_remote) = (follow(base, side, blobs) for side in (local, remote))
    merger = _Merger(blobs, choices)
    touched = in_local.keys() | in_remote.keys()
    merger.result.tree = {path: blob for path, blob in base.items() if path not in touched}
    for path in sorted(touched):
        here, there = in_local.get(path, path), in_remote.get(path, path)
        merger.merge_existing(
            _File(base[path], path),
            _File(local[here], here) if here else None,
            _File(remote[there], there) if there else None,
        )
    merger.merge_added({path: local[path] for path in new_local}, {path: remote[path] for path in new_remote})
    merger.complete_skills(local, remote)
    return merger.finish()


class _Merger:
    def __init__(self, blobs: Blobs, choices: Mapping[str, Keep]) -> None:
        self.result = Merged()
        self._blobs = blobs
        self._choices = choices
        self._files: list[_File] = []  # `finish` places these, since two may have the same path

    def merge_existing(self, base: _File, local: _File | None, remote: _File | None) -> None:
        if local and remote:
            self._combine(base, local, remote)
        elif (left := local or remote) and left.blob.id != base.blob.id:
            if is_entry(left.path, left.blob):
                left = self._with_keys(left, conflict_of=fields.DELETED)
            else:
                self.result.restored.append(left.path)
            self._files.append(left)

    def merge_added(self, local: dict[str, Blob], remote: dict[str, Blob]) -> None:
        for path in sorted(local.keys() & remote.keys()):
            versions = (version_of(path, side[path], self._blobs) for side in (local, remote))
            if local[path] == remote[path] or not differ_in_id(*versions):
                self._combine(None, _File(local.pop(path), path), _File(remote.pop(path), path))
        if local and remote:
            ours, theirs = self._by_text(local), self._by_text(remote)
            for key in ours.keys() & theirs.keys():
                if duplicate := self._merge_duplicates(ours[key], theirs[key]):
                    del local[ours[key].path], remote[theirs[key].path]
                    self._files.append(duplicate)
        self._files += [_File(blob, path) for side in (local, remote) for path, blob in side.items()]

    def complete_skills(self, local: Tree, remote: Tree) -> None:
        """Restore every file of a skill that was edited on one side and deleted on the other."""
        for path in filter(layout.in_skills, self.result.restored):
            depth = 2 if path.startswith(layout.SKILLS) else 4
            folder = "/".join(path.split("/")[:depth]) + "/"
            editing_side, deleting_side = (local, remote) if path in local else (remote, local)
            if not any(other.startswith(folder) for other in deleting_side):
                self._files += [_File(blob, p) for p, blob in editing_side.items() if p.startswith(folder)]

    def finish(self) -> Merged:
        tree = self.result.tree
        files = sorted(set(self._files))
        wanted = {*tree, *(file.path for file in files)}
        directories = set(layout.folders_above(*wanted))
        for blob, path in files:
            if tree.get(path, blob) != blob or path in directories:
                path = name_clashes.numbered(path, lambda other: other in wanted or other in directories)
                wanted.add(path)
            tree[path] = blob
        return self.result

    def _combine(self, base: _File | None, local: _File, remote: _File) -> None:
        one, other = sorted((local, remote))
        path = changed(base.path if base else None, one.path, other.path) or one.path
        mode = changed(base.blob.mode if base else FILE, one.blob.mode, other.blob.mode)
        was = base.blob.id if base else None
        if was in (one.blob.id, other.blob.id) or one.blob.id == other.blob.id:
            blob = other.blob if one.blob.id == was else one.blob
            both_plain = {mode, blob.mode} <= {FILE, EXECUTABLE}
            self._files.append(_File(blob._replace(mode=mode) if both_plain else blob, path))
            return
        if layout.is_attachment(path):
            # Merging by lines could corrupt even one that is text, such as a drawing.
            self._files += [_File(one.blob, path), _File(other.blob, _copy_path(path, other.blob.id[:8]))]
            self.result.copied.append(path)
            return
        old = self._blobs.read(base.blob) if base else None
        if is_entry(one.path, one.blob) and is_entry(other.path, other.blob):
            sides = self._blobs.read(one.blob), self._blobs.read(other.blob)
            merged = merge_entry(old, *sides)
            if merged is not None and not _newly_flagged(merged, *sides):
                self._files.append(_File(self._blobs.store(merged, mode), path))
            else:
                self._keep_both(_File(one.blob, path), other.blob)
        else:
            self._combine_file(old, FileConflict(path, local.blob, remote.blob), mode)

    def _combine_file(self, base: bytes | None, conflict: FileConflict, mode: str) -> None:
        keep = self._choices.get(conflict.key)
        if {conflict.local.mode, conflict.remote.mode} <= {FILE, EXECUTABLE}:
            sides = self._blobs.read(conflict.local), self._blobs.read(conflict.remote)
            merged = merge_file(conflict.path, base, *sides, keep)
            if merged is not None and not _newly_flagged(merged, *sides):
                self._files.append(_File(self._blobs.store(merged, mode), conflict.path))
                return
        if keep in ("local", "remote"):
            self._files.append(_File(conflict.local if keep == "local" else conflict.remote, conflict.path))
        else:
            self.result.conflicts.append(conflict)

    def _keep_both(self, kept: _File, other: Blob) -> None:
        entry_id = version_of(kept.path, kept.blob, self._blobs).id
        # Any machine that meets this conflict makes the same copy.
        copy_id = "c" + sha256(f"{entry_id} {other.id}".encode()).hexdigest()[:9]
        path = _copy_path(kept.path, copy_id, entry_id)
        copy = self._with_keys(_File(other, path), id=copy_id, conflict_of=entry_id)
        self._files += [kept, copy]

    def _with_keys(self, file: _File, **values: str) -> _File:
        data = with_keys(self._blobs.read(file.blob), values)
        return _File(self._blobs.store(data, file.blob.mode), file.path)

    def _by_text(self, files: Tree) -> dict[Hashable, _File]:
        found: dict[Hashable, _File] = {}
        for path, blob in sorted(files.items()):
            place = layout.place_of(path)
            document = version_of(path, blob, self._blobs).document
            # Elsewhere the file name matters: two daily notes may hold only the same template.
            if place and layout.in_known_folder(path) and document and document.body:
                found[place[0], canonical(document.body)] = _File(blob, path)
        return found

    def _merge_duplicates(self, *duplicates: _File) -> _File | None:
        """Merge two entries with the same text, keeping the keys of both. Core outranks extended."""
        kept, dropped = sorted(duplicates, key=lambda file: (file.path.count("/"), file))
        data, other = self._blobs.read(kept.blob), self._blobs.read(dropped.blob)
        document = Document.parse(data)
        # Keys that only say where the duplicate came from are not merged.
        provenance = [row.key for row in fields.FIELDS if row.is_provenance and row.is_in(document)]
        duplicate = Document.try_parse(with_keys(other, dict.fromkeys(["id", *provenance])))
        try:
            merged = duplicate and merge_entry(None, data, duplicate.edited({}, document.body))
        except VaultError:  # the duplicate's encoding cannot hold this spelling of the text
            return None
        if not merged:
            return None
        return kept if merged == data else _File(self._blobs.store(merged, kept.blob.mode), kept.path)


def _copy_path(path: str, mark: str, old_mark: str = "") -> str:
    """Name a conflict's copy, within the 255 bytes that every disk allows."""
    name = PurePosixPath(path)
    stem = os.fsencode(name.stem.removesuffix(f"-{old_mark}")[:100])[:200].decode(errors="ignore")
    return str(name.with_stem(f"{stem}-{mark}"))


def _newly_flagged(merged: bytes, *sides: bytes) -> bool:
    """Return whether two clean edits combine into text that the loader would withhold."""
    return bool(scan(legible(merged))) and not any(scan(legible(side)) for side in sides)
