"""Reading a TOML file of settings as plain keys and values, for the prompt hook too.

Importing `settings` instead would add about 15 ms to that hook's 55.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from vault_memory.base.text import NotTextError, decode


def has_value(path: Path, key: str, word: str) -> bool:
    """Tell whether the file sets `key` to `word`, in any spelling. An unreadable file sets nothing."""
    try:
        table = parse(path.read_bytes())
    except (OSError, NotTextError, ValueError, RecursionError):
        return False
    return any(
        normalised(name) == normalised(key) and normalised(str(value)) == normalised(word)
        for name, value in flattened(table)
    )


def parse(data: bytes) -> dict[str, Any]:
    return tomllib.loads(decode(data))


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each value with its dotted key."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def normalised(name: str) -> str:
    """Return the form in which a name's camel, snake and kebab spellings are equal."""
    return re.sub(r"[\s_-]", "", name).lower()
