"""Other programs' JSON and TOML settings, edited in memory and written back in their owner's style."""

import json
import re
import tomllib
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from vault_memory.base.errors import VaultError
from vault_memory.base.text import decode

Table = MutableMapping[str, Any]

_JSON_SEPARATORS = re.compile(r"[\s,:]*")
_NO_ORIGINAL = "null"


def parse(path: Path, data: bytes | None) -> Table:
    text, is_toml = decode(data or b"", str(path)), path.suffix == ".toml"
    try:
        table = tomlkit.parse(text) if is_toml else json.loads(text.strip() or "{}")
    except (TOMLKitError, ValueError, RecursionError) as error:
        is_comment = isinstance(error, json.JSONDecodeError) and error.doc.startswith(("//", "/*"), error.pos)
        cause = f"{error}; the host cannot read comments there either" if is_comment else error
        raise unusable_file(path, f"is not valid {'TOML' if is_toml else 'JSON'} ({cause})") from error
    if not isinstance(table, MutableMapping):
        raise unusable_file(path, "does not hold a JSON object")
    return table


def value_at(value: Any, keys: tuple[str, ...]) -> Any:
    """Return what is under these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, MutableMapping) else None
    return value


def new_section(table: Table) -> Table:
    """Return an empty table to put inside `table`. In TOML it gets no heading of its own."""
    return tomlkit.table(is_super_table=True) if isinstance(table, tomlkit.TOMLDocument) else {}


def put(table: Table, keys: tuple[str, ...], value: Any) -> None:
    """Set a value in a table that exists."""
    parent = value_at(table, keys[:-1])
    parent[keys[-1]] = value
    if isinstance(value, dict) and not _round_trips(table):
        # Among dotted keys, tomlkit writes a heading, which would capture the lines that follow it.
        del parent[keys[-1]]
        inline = tomlkit.inline_table()
        inline.update(value)
        parent[keys[-1]] = inline


def render(path: Path, table: Table, original: bytes | None) -> bytes:
    """Return the bytes of `table`, with the indentation and line ends of the file that it came from.

    It is UTF-8 without a byte-order mark, since Codex skips a hooks file that has one.
    """
    if not _round_trips(table):
        fault = "is laid out in a way that cannot be edited safely (use [headings] for tables)"
        raise unusable_file(path, fault)
    before = decode(original or b"")
    if isinstance(table, tomlkit.TOMLDocument):
        text = table.as_string()
    else:
        indent = re.search(r'^[ \t]+(?=")', before, re.MULTILINE)
        text = _format_json(table, before.strip() or _NO_ORIGINAL, indent[0] if indent else "  ", "\n")
    if text := text.rstrip("\n"):
        text += before[len(before.rstrip("\n")) :] if before.strip() else "\n"
    if b"\r\n" in (original or b""):
        text = text.replace("\n", "\r\n")
    return text.encode(errors="backslashreplace")  # a lone surrogate goes back to its JSON escape


def _format_json(value: object, original: str, indent: str, newline: str) -> str:
    """Format an edited value, reusing the `original` text of every part that has not changed."""
    if _compact(value) == _compact(json.loads(original)):
        return original
    inner = newline + indent
    if value and isinstance(value, dict):
        parts = list(_json_parts(original, "{"))
        known = dict(zip(map(json.loads, parts[::2]), parts[1::2], strict=True))
        members = (
            f"{_compact(key)}: {_format_json(item, known.get(key, _NO_ORIGINAL), indent, inner)}"
            for key, item in value.items()
        )
        return "{" + inner + f",{inner}".join(members) + newline + "}"
    if value and isinstance(value, list):
        known = {_compact(json.loads(part)): part for part in _json_parts(original, "[")}
        members = (
            _format_json(item, known.get(_compact(item), _NO_ORIGINAL), indent, inner) for item in value
        )
        return "[" + inner + f",{inner}".join(members) + newline + "]"
    return _compact(value)


def _json_parts(text: str, bracket: str) -> Iterator[str]:
    """Yield the texts of a list's members, or of an object's keys and values in turn."""
    decoder, end = json.JSONDecoder(), 1
    while text[0] == bracket and (gap := _JSON_SEPARATORS.match(text, end)) and gap.end() < len(text) - 1:
        end = decoder.raw_decode(text, gap.end())[1]
        yield text[gap.end() : end]


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _round_trips(table: Table) -> bool:
    if not isinstance(table, tomlkit.TOMLDocument):
        return True
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(table.as_string()) == table.unwrap()
    return False


def unusable_file(path: Path, fault: str) -> VaultError:
    return VaultError(f"{path} {fault}, so nothing was changed. Fix the file, then run this again.")
