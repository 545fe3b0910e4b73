"""The kinds of change that an installer makes to a host's files, and how each is applied and reverted.

The names `File`, `Setting` and `Item`, and their fields, are stored in receipts.
"""

import json
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vault_memory.base.files import replace_file
from vault_memory.hosts.install import settings_files
from vault_memory.hosts.install.settings_files import Table, value_at

Memo = dict[str, Any]
"""What `revert` needs to know about the state before a change, as JSON."""


class Draft:
    """Files as they would be after some changes. Nothing reaches the disk until `save`."""

    def __init__(self) -> None:
        self._on_disk: dict[Path, bytes | None] = {}
        self._drafted: dict[Path, bytes | None] = {}

    def read(self, path: Path) -> bytes | None:
        if path not in self._on_disk:
            self._on_disk[path] = self._drafted[path] = path.read_bytes() if path.exists() else None
        return self._drafted[path]

    def write(self, path: Path, data: bytes | None) -> None:
        self.read(path)
        self._drafted[path] = data

    def read_table(self, path: Path) -> Table:
        return settings_files.parse(path, self.read(path))

    def write_table(self, path: Path, table: Table) -> None:
        self.write(path, settings_files.render(path, table, self.read(path)))

    def save(self) -> None:
        for path, data in self._drafted.items():
            if data is None:
                path.unlink(missing_ok=True)
            elif data != self._on_disk[path]:
                replace_file(path, data, path.stat().st_mode & 0o777 if path.exists() else 0o600)


@dataclass(frozen=True)
class File:
    """A whole file of ours. It is removed again unless the user has edited it."""

    path: Path
    value: str
    purpose: str = field(default="the whole file", compare=False)

    def describe(self) -> str:
        return self.purpose

    def is_applied(self, draft: Draft) -> bool:
        return draft.read(self.path) == self.value.encode()

    def apply(self, draft: Draft) -> Memo:
        before = draft.read(self.path)
        draft.write(self.path, self.value.encode())
        return {} if before is None else {"before": before.decode(errors="surrogateescape")}

    def revert(self, draft: Draft, memo: Memo) -> None:
        if self.is_applied(draft):
            before = memo.get("before")
            draft.write(self.path, None if before is None else before.encode(errors="surrogateescape"))


@dataclass(frozen=True)
class Setting:
    """A value in a JSON or TOML file. The earlier value comes back unless the user has set another."""

    path: Path
    keys: tuple[str, ...]
    value: Any

    def describe(self) -> str:
        return f"{'.'.join(self.keys)} = {json.dumps(self.value, ensure_ascii=False)}"

    def is_applied(self, draft: Draft) -> bool:
        return _contains(value_at(draft.read_table(self.path), self.keys), self.value)

    def apply(self, draft: Draft) -> Memo:
        table, parent, memo = _create_parents(draft, self.path, self.keys)
        if self.keys[-1] in parent:
            before = parent[self.keys[-1]]
            memo["before"] = before.unwrap() if hasattr(before, "unwrap") else before
        settings_files.put(table, self.keys, self.value)
        draft.write_table(self.path, table)
        return memo

    def revert(self, draft: Draft, memo: Memo) -> None:
        if self.is_applied(draft):
            table = draft.read_table(self.path)
            if "before" in memo:
                settings_files.put(table, self.keys, memo["before"])
            else:
                del value_at(table, self.keys[:-1])[self.keys[-1]]
            _save_pruned(draft, self.path, table, self.keys, memo)


@dataclass(frozen=True)
class Item:
    """A member of a list in a JSON file. Every member that contains the text `mark` is ours."""

    path: Path
    keys: tuple[str, ...]
    value: Any
    mark: str

    def describe(self) -> str:
        return f"{'.'.join(self.keys)} += {json.dumps(self.value, ensure_ascii=False)}"

    def is_applied(self, draft: Draft) -> bool:
        members = value_at(draft.read_table(self.path), self.keys)
        return isinstance(members, list) and self.value in members

    def apply(self, draft: Draft) -> Memo:
        table, parent, memo = _create_parents(draft, self.path, self.keys)
        members = parent.get(self.keys[-1], [])
        if not isinstance(members, list):
            raise settings_files.unusable_file(self.path, f"does not have a list at {'.'.join(self.keys)}")
        parent[self.keys[-1]] = [*self._without_ours(members), self.value]
        draft.write_table(self.path, table)
        return memo

    def revert(self, draft: Draft, memo: Memo) -> None:
        table = draft.read_table(self.path)
        members = value_at(table, self.keys)
        if isinstance(members, list) and (others := self._without_ours(members)) != members:
            members[:] = others
            _save_pruned(draft, self.path, table, self.keys, memo)

    def _without_ours(self, members: list[Any]) -> list[Any]:
        """Return the members that are not ours, and what the user has added to a list inside one of ours."""
        others = []
        for member in members:
            if self.mark not in json.dumps(member):
                others.append(member)
            elif isinstance(member, dict):
                inner = {key: self._without_ours(v) for key, v in member.items() if isinstance(v, list)}
                if any(inner.values()):
                    others.append(member | inner)
        return others


Change = File | Setting | Item


def _contains(found: Any, wanted: Any) -> bool:
    """Tell whether all of `wanted` is there. Hosts and users add keys to what we wrote."""
    if isinstance(wanted, dict) and isinstance(found, MutableMapping):
        return all(_contains(found.get(key), value) for key, value in wanted.items())
    return bool(found == wanted)


def _create_parents(draft: Draft, path: Path, keys: tuple[str, ...]) -> tuple[Table, Table, Memo]:
    """Return the file's table, the table that holds the last key, and a memo of how many keys existed."""
    table = parent = draft.read_table(path)
    existed = sum(value_at(table, keys[: depth + 1]) is not None for depth in range(len(keys)))
    for key in keys[:-1]:
        if key not in parent:
            parent[key] = settings_files.new_section(table)
        parent = parent[key]
        if not isinstance(parent, MutableMapping):
            raise settings_files.unusable_file(path, f"has something other than a table at {key}")
    return table, parent, {"keys_existed": existed, "file_existed": draft.read(path) is not None}


def _save_pruned(draft: Draft, path: Path, table: Table, keys: tuple[str, ...], memo: Memo) -> None:
    """Save `table` without the containers that we made and that are now empty."""
    for depth in range(len(keys), memo.get("keys_existed", 0), -1):
        if value_at(table, keys[:depth]) in ({}, []):
            del value_at(table, keys[: depth - 1])[keys[depth - 1]]
    draft.write_table(path, table)
    is_ours = not (memo.get("file_existed") or path.is_symlink())  # only the user makes links
    if is_ours and (draft.read(path) or b"").strip() in (b"", b"{}"):
        draft.write(path, None)
