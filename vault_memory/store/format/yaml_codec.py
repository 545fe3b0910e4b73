"""Parsing, patching and writing the YAML of front matter."""

from collections.abc import Iterator
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.store.format.front_matter import (
    KEY_LINE,
    NEWLINE,
    RULE,
    DocumentError,
    Field,
    Value,
    YamlFault,
    field_name,
    lenient_fields,
)

_TOO_DEEP = f"the front matter nests over {limits.FRONT_MATTER_DEPTH} deep. Flatten it."
_HANDLER = YAMLHandler(fm_boundary=RULE)
# Every scalar stays a string, so that `no`, `1.10` and `0123456` mean what they say.
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

split = _HANDLER.split  # into the front matter and the text after it, or raises `ValueError`


def read(front: str, first_line: int) -> tuple[tuple[Field, ...], YamlFault | None] | None:
    """Return the fields and the first YAML fault, or None if `front` is only prose between two rules."""
    has_keys = any(KEY_LINE.match(line) for line in NEWLINE.split(front))
    try:
        fields = _strict_fields(front, first_line)
    except yaml.YAMLError as error:
        if not has_keys:
            return None
        return tuple(lenient_fields(front, first_line, _only_field)), _fault_from(error, first_line)
    except DocumentError:
        if has_keys:
            raise
        return None
    return None if fields is None else (fields, None)


def _strict_fields(front: str, first_line: int) -> tuple[Field, ...] | None:
    if len(front) > limits.FRONT_MATTER_CHARS:
        raise DocumentError(
            f"the front matter is over {limits.FRONT_MATTER_CHARS:,} characters. Shorten it.", 1
        )
    spans = list(_key_spans(front, first_line))
    values = _HANDLER.load(front, Loader=_LOADER)
    if not isinstance(values, dict):
        return None if front.strip() else ()
    return tuple(
        Field(field_name(key), values[key], line, start, key_end, end)
        for key, line, start, key_end, end in spans
    )


def _only_field(lines: str) -> Field | None:
    try:
        fields = _strict_fields(lines, 1) or ()
    except (yaml.YAMLError, DocumentError):
        return None
    return fields[0] if len(fields) == 1 else None


def _key_spans(front: str, first_line: int) -> Iterator[tuple[str, int, int, int, int]]:
    """Locate each top-level key, refusing aliases and deep nesting before anything is built."""
    depth = end = 0
    key: Any = None
    events: Iterator[Any] = yaml.parse(front, Loader=_LOADER)
    for event in events:
        begins, ends = event.start_mark, event.end_mark
        line = first_line + begins.line
        if isinstance(event, yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="a value starts with *", problem_mark=begins)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.FRONT_MATTER_DEPTH:
            raise DocumentError(_TOO_DEEP, line)
        # The end of a block collection is marked at the next key, and takes up no text of its own.
        if isinstance(event, yaml.ScalarEvent) or ends.index > begins.index:
            end = ends.index
        if depth != 1 or isinstance(event, yaml.CollectionStartEvent):
            continue
        if key is None:
            key = event
            continue
        if isinstance(key, yaml.ScalarEvent):
            start: Any = key.start_mark
            key_end: Any = key.end_mark
            yield key.value, first_line + start.line, start.index, key_end.index, len(front[:end].rstrip())
        key = None


def _fault_from(error: yaml.YAMLError, first_line: int) -> YamlFault:
    # An unclosed quote or bracket is noticed far below the line that opened it.
    context = getattr(error, "context", None) or ""
    opened = "flow" in context or "quoted" in context or "simple key" in context
    mark = getattr(error, "context_mark" if opened else "problem_mark", None)
    line = first_line + (mark.line if mark else 0)
    if "nesting" in (getattr(error, "problem", None) or ""):
        raise DocumentError(_TOO_DEEP, line)
    return YamlFault("the front matter is not valid YAML. Put this line's value in quotes.", line)


def patched(front: str, name: str, value: Value | None, newline: str) -> str:
    """Return `front` with one key set, or removed if `value` is None, and all else as it was."""
    fields, _ = read(front, 1) or ((), None)
    field = next((field for field in reversed(fields) if field.name == name), None)
    if field is None and value is None:
        return front
    if front.lstrip().startswith("{") and (field is None or value is None):
        raise VaultError("This file's front matter is one {...} value. Rewrite it with one key on each line.")
    if value is None:
        assert field
        line_end = NEWLINE.search(front, field.end)
        return front[: field.start].rstrip(" ") + front[line_end.end() if line_end else len(front) :]
    if field:
        return f"{front[: field.key_end]}: {to_yaml(value)}{front[field.end :]}"
    before_first_key = front[: fields[0].start] if fields else ""
    indent = before_first_key[len(before_first_key.rstrip(" ")) :]
    return f"{front}{indent}{name}: {to_yaml(value)}{newline}"


class _Dumper(yaml.SafeDumper):
    """A dumper that writes any value on one line, and dates without quotes."""

    def choose_scalar_style(self) -> str:
        style: str = super().choose_scalar_style()
        return '"' if style else style


_Dumper.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith(":timestamp")]
    for first, resolvers in yaml.SafeDumper.yaml_implicit_resolvers.items()
}


def to_yaml(value: Value) -> str:
    plain = value if isinstance(value, str | int) else list(value)
    style = None if isinstance(plain, list) else False  # None puts only the list itself in brackets
    line = _HANDLER.export({"_": plain}, Dumper=_Dumper, default_flow_style=style, width=float("inf"))
    return line.removeprefix("_: ")
