"""Spelling the commands that messages recommend, as the person types them where they are."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_spellings: ContextVar[Mapping[str, str] | None] = ContextVar("spellings", default=None)


def command(line: str) -> str:
    """Spell "sync --adopt" as `vault-memory sync --adopt`, or as the front end's own command."""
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
