"""Writing JSON back so that what has not changed keeps its spelling."""

import json
import re
from collections.abc import Iterator

_BETWEEN = re.compile(r"[\s,:]*")
_NOTHING = "null"


def respell(value: object, earlier: str) -> str:
    """Spell `value`, which was read from the JSON text `earlier` and then edited."""
    indent = re.search(r"^[ \t]+(?=\")", earlier, re.MULTILINE)
    return _spelled(value, earlier.strip() or _NOTHING, indent[0] if indent else "  ", "\n")


def _spelled(value: object, earlier: str, indent: str, margin: str) -> str:
    if _plain(value) == _plain(json.loads(earlier)):
        return earlier
    inner = margin + indent
    if value and isinstance(value, dict):
        parts = list(_parts(earlier, "{"))
        known = dict(zip(map(json.loads, parts[::2]), parts[1::2], strict=True))
        members = (
            f"{_plain(k)}: {_spelled(v, known.get(k, _NOTHING), indent, inner)}" for k, v in value.items()
        )
        return "{" + inner + f",{inner}".join(members) + margin + "}"
    if value and isinstance(value, list):
        known = {_plain(json.loads(part)): part for part in _parts(earlier, "[")}
        members = (_spelled(v, known.get(_plain(v), _NOTHING), indent, inner) for v in value)
        return "[" + inner + f",{inner}".join(members) + margin + "]"
    return _plain(value)


def _parts(text: str, bracket: str) -> Iterator[str]:
    """The texts of a list's members, or of an object's keys and values in turn."""
    decoder, end = json.JSONDecoder(), 1
    while text[0] == bracket and (gap := _BETWEEN.match(text, end)) and gap.end() < len(text) - 1:
        end = decoder.raw_decode(text, gap.end())[1]
        yield text[gap.end() : end]


def _plain(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
