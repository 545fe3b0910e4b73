"""Reads the small Markdown form that the `anchors` variant takes."""

import re
from dataclasses import dataclass

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.base.text import BOM, one_line, plain_newlines
from vault_memory.conversations.search.time_window import Window
from vault_memory.conversations.transcripts.jsonl import storable

DEFAULT_LIMIT = 50
MAX_RANGES = 100

_VALUES = ("from", "to", "cwd", "limit")
_LISTS = ("all", "any", "exclude")
_FIELD = re.compile(r"([A-Za-z][\w-]*):\s*(.*)")
_ITEM = re.compile(r"[-*](?:\s+(.*))?")


@dataclass(frozen=True)
class AnchorRequest:
    window: Window
    cwd: str | None
    limit: int
    all: tuple[str, ...]
    any: tuple[str, ...]
    exclude: tuple[str, ...]


def parse_request(markdown: str) -> AnchorRequest:
    if len(markdown) > limits.QUERY_CHARS:
        raise VaultError(f"The request is over {limits.QUERY_CHARS:,} characters. Use fewer terms.")
    fields = _fields(storable(markdown))
    first, last, cwd, limit = (fields[name][0] if name in fields else None for name in _VALUES)
    if limit and not re.fullmatch(r"0*[1-9][0-9]{0,17}", limit):
        raise VaultError("Invalid limit. Use a whole number above 0.")
    request = AnchorRequest(
        Window.between(first, last),
        cwd,
        min(int(limit or DEFAULT_LIMIT), MAX_RANGES),
        *(tuple(fields.get(name, ())) for name in _LISTS),
    )
    if not (request.window or request.cwd or request.all or request.any):
        raise VaultError("The request needs at least one constraint: from, to, cwd, all or any.")
    return request


def _fields(markdown: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    current = ""
    for line in filter(None, map(str.strip, plain_newlines(markdown).lstrip(BOM).split("\n"))):
        if field := _FIELD.fullmatch(line):
            current = field[1].lower()
            if current in fields:
                raise VaultError(f"Duplicate field {current!r}. Give it once.")
            fields[current] = _inline_value(current, field[2])
        elif (item := _ITEM.fullmatch(line)) and current in _LISTS and item[1]:
            fields[current].append(item[1])
        else:
            raise VaultError(
                f"Invalid line {one_line(line, 60)!r}. Write 'field: value', "
                "or '- term' under 'all:', 'any:' or 'exclude:'."
            )
    return fields


def _inline_value(name: str, value: str) -> list[str]:
    if name not in _VALUES + _LISTS:
        raise VaultError(
            f"Invalid field {one_line(name, 40)!r}. The fields are {', '.join(_VALUES + _LISTS)}."
        )
    if name in _LISTS and value:
        raise VaultError(f"Invalid list {name!r}. Put each term on a line of its own, as '- term'.")
    if name in _VALUES and not value:
        raise VaultError(f"Invalid {name}: it has no value. Give one, or drop the line.")
    return [value] if value else []
