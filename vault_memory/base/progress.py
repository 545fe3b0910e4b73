"""How a long operation reports its progress to a front end."""

from collections.abc import Collection, Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Collection[T], label: str) -> Iterable[T]:
        """Yield each of `items`, counting them as they are taken."""


def silent(items: Collection[T], label: str) -> Iterable[T]:
    return items
