"""Filling the prompts in templates/prompts, within the model's context."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from string import Template
from typing import Self, TypeVar

from vault_memory.base import resources
from vault_memory.base.dates import day, now
from vault_memory.config import Config
from vault_memory.conversations.transcripts.noise import TASK_MARKER
from vault_memory.store.format.entry import Entry

T = TypeVar("T")

BYTES_PER_TOKEN = 3  # on the safe side for prose, code and Chinese alike
_LEAST_ROOM = 900


@dataclass(frozen=True)
class Prompt:
    instructions: str
    room: int  # bytes left for memories and messages

    @classmethod
    def named(cls, name: str, config: Config) -> Self:
        """Half the context is kept for the answer, which may rewrite all that it was shown."""
        text = resources.template(f"prompts/{name}.md")
        text = Template(text).safe_substitute(answer=resources.template("prompts/answer.md").strip())
        return cls(text, max(config.llm_context_tokens * BYTES_PER_TOKEN // 2 - size(text), _LEAST_ROOM))

    def filled(self, **values: str) -> str:
        text = Template(self.instructions).substitute(values, today=day(now()))
        return f"{TASK_MARKER}\n{text}"


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def line(**fields: object) -> str:
    """One line of JSON, so that no text can pose as another message or as our instructions."""
    return json.dumps({key: value for key, value in fields.items() if value}, ensure_ascii=False) + "\n"


def listed(entries: Iterable[Entry]) -> str:
    return "".join(
        line(
            id=entry.id,
            target=entry.target,
            category=entry.category,
            created=day(entry.created),
            updated=day(entry.updated),
            pinned=entry.pinned,
            text=entry.text,
            failure_reason=entry.failure_reason,
        )
        for entry in entries
    )


def fitting(entries: Iterable[Entry], room: int) -> Iterator[Entry]:
    """The first entries that fit. None is cut, or a rewrite would lose the part that was not shown."""
    for entry in entries:
        if (needed := size(listed([entry]))) <= room:
            room -= needed
            yield entry


def packed(items: Iterable[T], room: int, size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Share items out among prompts, in order."""
    batch: list[T] = []
    left = room
    for item in items:
        needed = size_of(item)
        if batch and needed > left:
            yield batch
            batch, left = [], room
        batch.append(item)
        left -= needed
    if batch:
        yield batch
