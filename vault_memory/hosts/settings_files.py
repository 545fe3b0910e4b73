"""Other programs' JSON and TOML settings, edited in memory and written back in their owner's style."""

import json
import re
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from vault_memory.errors import VaultError
from vault_memory.text import decode

Table = MutableMapping[str, Any]


def parse(path: Path, data: bytes | None) -> Table:
    text, is_toml = decode(data or b""), path.suffix == ".toml"
    try:
        table = tomlkit.parse(text) if is_toml else json.loads(text.strip() or "{}")
    except (TOMLKitError, ValueError, RecursionError) as error:
        raise refusal(path, f"is not valid {'TOML' if is_toml else 'JSON'} ({error})") from error
    if not isinstance(table, MutableMapping):
        raise refusal(path, "does not hold a JSON object")
    return table


def new_section(table: Table) -> Table:
    """Give an empty table to put inside `table`. In TOML it gets no heading of its own."""
    return tomlkit.table(is_super_table=True) if isinstance(table, tomlkit.TOMLDocument) else {}


def render(table: Table, original: bytes | None) -> bytes:
    """Give the bytes of `table`, with the indentation and line ends of the file that it came from."""
    before = decode(original or b"")
    if isinstance(table, tomlkit.TOMLDocument):
        text = table.as_string()
    else:
        indent = re.search(r"^[ \t]+(?=\")", before, re.MULTILINE)
        text = json.dumps(table, indent=indent[0] if indent else 2, ensure_ascii=False)
    if text := text.rstrip("\n"):
        text += before[len(before.rstrip("\n")) :] if before.strip() else "\n"
    if b"\r\n" in (original or b""):
        text = text.replace("\n", "\r\n")
    return text.encode(errors="backslashreplace")  # half a surrogate pair goes back to its JSON escape


def refusal(path: Path, fault: str) -> VaultError:
    return VaultError(f"{path} {fault}, so nothing was changed. Fix the file, then run this again.")
