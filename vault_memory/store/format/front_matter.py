"""The keys of front matter, and a lenient reader for when it is not valid YAML.

The lenient reader takes one key at a time, so that a mistake affects only that key's value.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from vault_memory.base.errors import VaultError

Value = str | bool | int | Sequence[str]

RULE = re.compile(r"(?:\A\s*|(?<=[\r\n]))(?:-{3,}|\.{3})[ \t]*(?:\r\n|\r|\n|\Z)")
KEY_LINE = re.compile(r"""[ \t]*["']?\w[\w -]{0,40}["']?[ \t]*:(?:\s|\Z)""")
NEWLINE = re.compile(r"\r\n|\r|\n")

_LINE = r"[^\r\n]*"
_END = r"(?>\r\n?|\n)"
# The lines that continue a key's value: indented further, or items of a list.
_CONTINUED = rf"(?:{_END}(?:[ \t]*(?:#{_LINE})?{_END})*(?P=indent)(?:[ \t]+[^\s#]|- ){_LINE})*"
_KEY = re.compile(
    rf"""(?<![^\r\n])(?P<indent>[ \t]*)(?P<key>["']?\w[\w ./-]{{0,60}}["']?(?<! ))[ \t]*:(?!//)"""
    rf"(?P<value>{_LINE}{_CONTINUED})"
)
_ITEM = re.compile(r"-(?:\s+|\Z)")


class DocumentError(VaultError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class YamlFault(NamedTuple):
    """A mistake that a strict YAML parser would reject, in front matter that can still be read."""

    message: str
    line: int


class Field(NamedTuple):
    """One top-level key. Offsets count from the start of the front matter."""

    name: str  # lower case, with underscores
    value: Any  # a string, or lists and dicts of strings
    line: int
    start: int
    key_end: int
    end: int
    is_invalid: bool = False  # the value is not valid YAML, and is taken as it was typed


def field_name(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())


def lenient_fields(front: str, first_line: int, as_yaml: Callable[[str], Field | None]) -> Iterator[Field]:
    """Yield each key, with its value as `as_yaml` parses it in isolation, or else as it was typed."""
    line, previous = first_line, 0
    for found in _KEY.finditer(front):
        offset = found.start()
        line, previous = line + len(NEWLINE.findall(front, previous, offset)), offset
        start, key_end = found.span("key")
        if field := as_yaml(f"{found[0]}\n"):
            yield field._replace(line=line, start=start, key_end=key_end, end=offset + field.end)
        else:
            name, end = field_name(_unquoted(found["key"])), offset + len(found[0].rstrip())
            yield Field(name, _as_typed(found["value"]), line, start, key_end, end, is_invalid=True)


def unclosed_front(text: str) -> str:
    """Return the key lines at the start of `text`, for front matter that lacks its closing `---`."""
    end = 0
    while found := _KEY.match(text, end):
        newline = NEWLINE.match(text, found.end())
        end = newline.end() if newline else found.end()
    return text[:end]


def _as_typed(value: str) -> str | list[str]:
    first, *more = (line.strip() for line in NEWLINE.split(value))
    lines = [line for line in more if line and not line.startswith("#")]
    if not first and lines and all(map(_ITEM.match, lines)):
        return [_unquoted(line[1:].strip()) for line in lines]
    text = " ".join([first, *lines]).strip()
    if items := re.fullmatch(r"\[([^][]*)\]?", text):
        return [_unquoted(item.strip()) for item in items[1].split(",")]
    return _unquoted(text)


def _unquoted(text: str) -> str:
    """Strip the quotes around a text, or an opening quote that is never closed."""
    quote = text[:1]
    if quote in ('"', "'") and (text.endswith(quote) or text.count(quote) == 1):
        return text[1:].removesuffix(quote)
    return text
