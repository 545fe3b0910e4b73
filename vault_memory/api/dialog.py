"""How an operation asks a person. The shell and Pi each implement `Dialog`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    """One change in a series that a person decides one by one."""

    heading: str  # describes the whole series
    number: int
    total: int
    text: str


class Action(NamedTuple):
    """One answer to a `Step`."""

    word: str  # typed at a terminal, where its first letter is enough
    label: str  # shown in a menu
    help: str
    covers_rest: bool = False  # whether it also answers the remaining steps


class Dialog(Protocol):
    """Text may be styled with `click.style`. A method returns None if the person cancels.

    Where nobody can answer, an operation receives None in place of a dialog.
    """

    def confirm(self, question: str, details: str = "") -> bool:
        """Show `details`, then ask for yes or no. The default is no."""

    def choose(
        self, question: str, choices: Sequence[str], details: str = "", default: str | None = None
    ) -> str | None:
        """Show `details`, then ask for one of `choices`."""

    def decide(self, step: Step, actions: Sequence[Action]) -> Action | None:
        """Show one step of a series, and ask what to do with it."""

    def ask(self, question: str) -> str | None:
        """Ask for one line of text, which may be blank."""

    def edit(self, name: str, text: str, save: Callable[[str], T]) -> T | None:
        """Let the person edit `text`, and pass the result to `save` unless it is blank or unchanged.

        If `save` raises a `VaultError`, the dialog may offer another attempt before it passes the error on.
        """
