"""Keeping a tool's result within the size that hosts accept."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from vault_memory.api.serialize import Json
from vault_memory.base.errors import VaultError
from vault_memory.base.text import escape_fence_tags
from vault_memory.store.caller import Caller

RESULT_BYTES = 50_000  # the text and the structured content together, as JSON in UTF-8
OUTPUT_BYTES = 40_000  # a tool that pages its output keeps to this, which leaves room for the fields

_STRUCTURED_PAGE_BYTES = 22_000
_MAX_REPLY_BYTES = RESULT_BYTES - 1_000  # the rest is for the protocol's envelope
_NOTES_BYTES = 2_000
_FENCE_END = "\n</memory-context>"
_CUT = (
    "This result was cut to fit 50 KB. For the rest, ask for less at a time, "
    "or read one memory whole with memory_search and its id."
)
_FIELDS_CUT = "Long fields of the structured content were cut to fit 50 KB. The text of the result is whole."
# Limits on (characters of a text, items of a list), from the mildest to the hardest.
_CUTS = ((8_000, 200), (2_000, 100), (800, 100), (300, 100), (100, 100))
_CUT_KEEPING_OUTPUT = (100, 20)
_LAST_CUTS = ((2_000, 20), (800, 20), (300, 20), (100, 20), (100, 5), (50, 1))
_NEVER_CUT = ("id", "path", "skillId", "commit", "session")


@dataclass(frozen=True)
class ToolReply:
    text: str
    fields: Json | None = None


def size(value: object) -> int:
    """Return the size of a value as JSON, in bytes."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def page_bytes(caller: Caller) -> int:
    """Return the size of a page. A caller that gets structured content is sent the page twice."""
    return _STRUCTURED_PAGE_BYTES if caller.structured else OUTPUT_BYTES


def page(text: str, offset: int, max_bytes: int, beside: str) -> tuple[str, Json]:
    """Return what fits `beside` another text, from `offset` on, and the fields that say which part it is."""
    if offset and offset >= len(text):
        raise VaultError(f"offset is past the end: there are {len(text):,} characters. Leave it out.")
    part = _beginning(text[offset:], max(max_bytes - size(beside), max_bytes // 4))
    if part == text:
        return part, {}
    end = offset + len(part)
    span = f"Cut to fit 50 KB: characters {offset:,} to {end:,} of {len(text):,}."
    if end == len(text):
        return part, {"message": f"{span} This is the last page."}
    return part, {"message": f"{span} For the rest, pass offset {end}.", "next_offset": end}


def _beginning(text: str, room: int) -> str:
    """Return as much as fits, in whole lines if possible."""
    part = text[:room]
    while (taken := size(escape_fence_tags(part))) > room:
        part = part[: len(part) * room // taken]
    return part if part == text else part[: part.rfind("\n", len(part) // 2) + 1 or len(part)]


def fitting(parts: Iterable[str]) -> Iterator[str]:
    """Yield the first parts that fit into one output together, and at least one."""
    room = OUTPUT_BYTES
    for number, part in enumerate(parts):
        room -= size(escape_fence_tags(part)) + 2
        if number and room < 0:
            return
        yield part


def reply(result: Json, *, structured: bool) -> ToolReply:
    """Return a result's text for a model and, if `structured`, its fields, cut to fit where they must be."""
    for candidate in _replies(result, structured):
        if size(candidate.text) + size(candidate.fields) <= _MAX_REPLY_BYTES:
            return candidate
    return ToolReply(json.dumps({"success": result["success"], "truncated": True, "message": _CUT}))


def _replies(result: Json, structured: bool) -> Iterator[ToolReply]:
    """Yield ever smaller forms of a result. Fields are cut before the text that they repeat."""
    yield ToolReply(_text(result), result if structured else None)
    if "output" not in result:
        for chars, items in (*_CUTS, *_LAST_CUTS):
            fields = _with_truncation_note(_shortened(result, chars, items), _CUT)
            yield ToolReply(_text(fields), fields if structured else None)
        return

    output = _beginning(result["output"], OUTPUT_BYTES + _NOTES_BYTES)
    if is_cut := output != result["output"]:
        output = f"{output.rstrip()}…{_FENCE_END}"
    warnings = [_shortened(warning, 300, 0) for warning in result.get("warnings", ())[:5]]
    notes = {"warnings": warnings} if warnings else {}
    result = _with_truncation_note(
        result | notes | {"output": output}, _FIELDS_CUT if structured and not is_cut else _CUT
    )
    text = _text(result)
    if not structured:
        yield ToolReply(text)
        return
    kept = {name: result[name] for name in ("warning", "warnings")}
    for chars, items in (*_CUTS, _CUT_KEEPING_OUTPUT):
        yield ToolReply(text, _shortened(result, chars, items) | kept | {"output": output})
    for chars, items in _LAST_CUTS:
        yield ToolReply(text, _shortened(result, chars, items) | kept)


def _text(result: Json) -> str:
    """Return the fenced `output` with its notes, or JSON if the result has no `output`."""
    if "output" not in result:
        return escape_fence_tags(json.dumps(result, ensure_ascii=False))
    notes = [note for note in (result.get("message"), *result.get("warnings", ())) if note]
    return "\n".join([result["output"], *map(escape_fence_tags, notes)])


def _with_truncation_note(result: Json, note: str) -> Json:
    warnings = [*result.get("warnings", ()), note]
    return result | {"truncated": True, "warning": warnings[0], "warnings": warnings}


def _shortened(value: Any, chars: int, items: int) -> Any:
    """Cut each text and list in a value. An object that lost anything gains `truncated`."""
    if isinstance(value, str) and len(value) > chars:
        return f"{value[:chars]}…{_FENCE_END if value.endswith(_FENCE_END) else ''}"
    if isinstance(value, list | tuple):
        return type(value)(_shortened(item, chars, items) for item in value[:items])
    if isinstance(value, dict):
        cut = {k: v if k in _NEVER_CUT else _shortened(v, chars, items) for k, v in value.items()}
        if isinstance(cut.get("properties"), dict):  # an entry may have any number of these
            cut["properties"] = dict(islice(cut["properties"].items(), items))
        return cut if cut == value else cut | {"truncated": True}
    return value
