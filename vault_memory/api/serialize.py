"""The one way from a result to JSON, for `--json`, the tools and every other front end."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import singledispatch
from pathlib import PurePath
from typing import Any

from vault_memory.base.dates import timestamp
from vault_memory.base.errors import VaultError
from vault_memory.scanner import redact
from vault_memory.store.format.entry import Entry

Json = dict[str, Any]


def response(result: object) -> Json:
    """Return a result or an error as the object that a program receives, which always has `success`."""
    return {"success": True, **to_json(result)}


def with_warnings(result: Json, warnings: Sequence[str]) -> Json:
    """Add warnings as the tools report them: `warning` is the first, and neither key is present if none."""
    return result | {"warning": warnings[0], "warnings": list(warnings)} if warnings else result


@singledispatch
def to_json(value: object) -> Any:
    """Return `value` as JSON data. A dataclass becomes an object with its fields.

    A type whose public JSON differs from its fields registers its own form with `to_json.register`.
    """
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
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
def _entry(entry: Entry) -> Json:
    optional = {
        "title": entry.title,
        "aliases": list(entry.aliases),
        "properties": dict(entry.properties),
        "pinned": entry.pinned,
        "masked": entry.masked,
        "source": entry.source,
        "session": entry.session,
        "failure_reason": entry.failure_reason,
        "conflict_of": entry.conflict_of,
    }
    return {
        "id": entry.id,
        "path": entry.path,
        "text": entry.text,
        "target": entry.target,
        "project": entry.project,
        "category": entry.category,
        "tier": entry.tier,
        "tags": list(entry.tags),
        "created": timestamp(entry.created),
        "updated": timestamp(entry.updated),
    } | {name: value for name, value in optional.items() if value}
