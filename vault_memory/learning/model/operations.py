"""Reading a model's answer: `{"operations": [...]}`, with or without prose around it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from vault_memory.base.errors import VaultError
from vault_memory.base.text import BOM
from vault_memory.conversations.transcripts.jsonl import storable
from vault_memory.store.format.entry import CATEGORIES, TARGETS

Action = Literal["add", "replace", "remove"]

_ACTIONS: dict[str, Action] = {"add": "add", "replace": "replace", "merge": "replace", "remove": "remove"}
_OPENING = re.compile(r'\{\s*"')
_MAX_OPENINGS = 2000
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[]}])', re.DOTALL)


class UnusableAnswerError(VaultError):
    """The model answered, but not with a list of operations."""


@dataclass(frozen=True, kw_only=True)
class Operation:
    action: Action
    target: str = ""
    content: str = ""
    ids: tuple[str, ...] = ()
    old_text: str = ""
    category: str = ""
    failure_reason: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Answer:
    operations: list[Operation]
    skipped: list[str]  # the reason for each skipped operation


def parse(text: str) -> Answer:
    items = _last_list(text.rpartition("</think>")[2] if text.lstrip().startswith("<think>") else text)
    if items is None:
        raise UnusableAnswerError(
            "The model's answer held no complete JSON with operations. If that keeps happening, "
            "choose a stronger model."
        )
    valid = [operation for item in items if (operation := _operation(item))]
    return Answer(valid, ["not a valid operation"] * (len(items) - len(valid)))


def _last_list(text: str) -> list[Any] | None:
    """A model may quote the form or think aloud before it answers, so take the last list."""
    decoder, found, end = json.JSONDecoder(strict=False), None, 0
    if first := _OPENING.search(text):
        text = _TRAILING_COMMA.sub(lambda match: match[1] or "", text[first.start() :])
    for opening in islice(_OPENING.finditer(text), _MAX_OPENINGS):
        if opening.start() < end:
            continue
        if text.startswith('operations"', opening.end()):
            found = None  # if this one is cut short, an earlier one was not the answer
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(text, opening.start())
            if isinstance(value.get("operations"), list):
                found = value["operations"]
    return found


def _operation(item: object) -> Operation | None:
    if not isinstance(item, dict):
        return None
    texts = {key: storable(value).strip(BOM).strip() for key, value in item.items() if isinstance(value, str)}
    action = _ACTIONS.get(texts.get("action", "").lower())
    target, category = texts.get("target", "").lower(), texts.get("category", "").lower()
    if action is None or (target and target not in TARGETS):
        return None
    if action != "remove" and not texts.get("content"):
        return None
    given = item.get("id"), item.get("ids")
    named = [one for value in given for one in (value if isinstance(value, list) else [value])]
    return Operation(
        action=action,
        target=target,
        content="" if action == "remove" else texts["content"],
        ids=tuple(dict.fromkeys(str(one).strip() for one in named if one not in (None, ""))),
        old_text=texts.get("old_text", ""),
        category=category if category in CATEGORIES else "",
        failure_reason=texts.get("failure_reason", ""),
        reason=texts.get("reason", ""),
    )
