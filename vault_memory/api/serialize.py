"""The one way from a result to JSON, for `--json`, the tools and every other front end."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import singledispatch
from pathlib import PurePath
from typing import Any

from vault_memory.base.dates import timestamp
from vault_memory.base.errors import VaultError
from vault_memory.scanner import redact

Json = dict[str, Any]


@singledispatch
def to_json(value: object) -> Any:
    """Give `value` as JSON data. A dataclass becomes an object with its fields.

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


def response(result: object) -> Json:
    """Give a result or an error as the object that a program receives, which always has `success`."""
    return {"success": True, **to_json(result)}
