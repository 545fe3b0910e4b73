"""How an operation asks a person. Each front end that has one implements `Dialog`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Choice(NamedTuple):
    key: str  # what a person types at a terminal, and what `choose` returns
    label: str


class Dialog(Protocol):
    """Text may be styled with `click.style`. A method gives None if the person cancels.

    An operation is given None in place of a dialog where nobody can answer.
    """

    def say(self, text: str) -> None: ...

    def confirm(self, question: str, details: str = "") -> bool: ...

    def choose(self, question: str, choices: Sequence[Choice], details: str = "") -> str | None: ...

    def ask(self, question: str) -> str | None: ...

    def edit(self, title: str, text: str) -> str | None: ...
