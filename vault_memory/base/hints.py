"""Naming the commands that messages recommend, in the form that the current front end accepts."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

# Words that people bring from other tools. They are used only to suggest a command.
_SYNONYMS = (
    "add create new remember save store",
    "search find recall query grep",
    "list ls",
    "show get view cat read diff",
    "remove rm del delete forget unset",
    "replace update edit",
    "move mv",
    "log history",
    "config settings",
    "accept approve apply",
)

_spellings: ContextVar[Mapping[str, str] | None] = ContextVar("spellings", default=None)


def command(line: str) -> str:
    """Format "sync --adopt" as `vault-memory sync --adopt`, or as the front end's own command."""
    name, space, arguments = line.partition(" ")
    return (_spellings.get() or {}).get(name, f"vault-memory {name}") + space + arguments


@contextmanager
def spelled(spellings: Mapping[str, str]) -> Iterator[None]:
    """Within this block, recommend a front end's own commands, such as {"sync": "/memory-sync"}."""
    token = _spellings.set(spellings)
    try:
        yield
    finally:
        _spellings.reset(token)


def closest_command(word: str, choices: Collection[str]) -> str | None:
    """Return the choice that is `word` or a synonym of it."""
    group = next((words for words in map(str.split, _SYNONYMS) if word.lower() in words), [])
    return next((choice for choice in (word.lower(), *group) if choice in choices), None)
