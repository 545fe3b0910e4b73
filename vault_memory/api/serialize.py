"""The one way from a result to JSON, for `--json`, the tools and every other front end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from functools import singledispatch
from pathlib import PurePath
from typing import Any

from vault_memory.base.dates import timestamp
from vault_memory.base.errors import VaultError
from vault_memory.scanner import redact
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.fields import shown

Json = dict[str, Any]

TEXT_ONLY = {"json": False}  # the metadata of a dataclass field that the JSON leaves out

_MAX_ITEMS = 100


@dataclass(frozen=True, kw_only=True)
class MayFail:
    """A result that can report a failure along with what was done. Its JSON has `error` only if it failed."""

    error: str = ""


def response(result: object) -> Json:
    """Return a result or an error as the object that a program receives, which always has `success`."""
    return {"success": True, **to_json(result)}


def bounded(result: object, everything: bool) -> Json:
    """Return a result with its lists cut, unless `everything`. `omitted` counts the items that each lost."""
    data: Json = to_json(result)
    lengths = {key: len(value) for key, value in data.items() if isinstance(value, list) and not everything}
    omitted = {key: length - _MAX_ITEMS for key, length in lengths.items() if length > _MAX_ITEMS}
    return data | {key: data[key][:_MAX_ITEMS] for key in omitted} | {"omitted": omitted}


def with_warnings(result: Json, warnings: Sequence[str]) -> Json:
    """Add warnings as the tools report them: `warning` is the first, and neither key is present if none."""
    return result | {"warning": warnings[0], "warnings": list(warnings)} if warnings else result


def failure(error: str) -> Json:
    """Return the fields that mark a result as failed, or none if `error` is empty."""
    return {"success": False, "error": error} if error else {}


@singledispatch
def to_json(value: object) -> Any:
    """Return `value` as JSON data. A dataclass becomes an object with its fields.

    A type whose public JSON differs from its fields registers its own form with `to_json.register`.
    """
    if is_dataclass(value):
        names = (field.name for field in fields(value) if field.metadata != TEXT_ONLY)
        data = {name: to_json(getattr(value, name)) for name in names}
        if isinstance(value, MayFail):
            data |= failure(data.pop("error"))
        return data
    match value:
        case Mapping():
            return {key: to_json(item) for key, item in value.items()}
        case list() | tuple():
            return [to_json(item) for item in value]
        case datetime():
            return timestamp(value)
        case PurePath():
            return str(value)
    return value


@to_json.register
def _error(error: VaultError) -> Json:
    # An error may quote what the caller sent.
    return {"success": False, "error": redact(str(error)), **to_json(error.details)}


@to_json.register
def _entry(entry: Entry) -> Any:
    return to_json(shown(entry))
