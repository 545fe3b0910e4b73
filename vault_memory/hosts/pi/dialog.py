"""Pi's implementation of `Dialog`."""

from collections.abc import Callable, Sequence

import click

from vault_memory.api.dialog import Action, Step, T
from vault_memory.hosts.pi.conversation import PiConversation


class PiDialog:
    def __init__(self, conversation: PiConversation) -> None:
        self._conversation = conversation
        self._ask_host = conversation.channel.ask

    def confirm(self, question: str, details: str = "") -> bool:
        return self._ask_host("confirm", title=question, text=click.unstyle(details)) is True

    def choose(
        self, question: str, choices: Sequence[str], details: str = "", default: str | None = None
    ) -> str | None:
        """Show a menu. Pi's menus cannot preselect an item, so `default` is ignored."""
        if details:
            self._conversation.say(details if self._conversation.is_terminal else click.unstyle(details))
        chosen = self._ask_host("select", title=question, options=list(choices))
        return str(chosen) if chosen in choices else None

    def decide(self, step: Step, actions: Sequence[Action]) -> Action | None:
        offered = {a.label: a for a in actions if not (a.covers_rest and step.number == step.total)}
        # Each notice replaces the one before it, so the heading is repeated.
        details = f"{step.heading}\n\n{step.text}"
        label = self.choose(f"Change {step.number} of {step.total}", list(offered), details)
        return offered[label] if label else None

    def ask(self, question: str) -> str | None:
        return self.input(f"{click.unstyle(question)} (Enter skips)")

    def input(self, title: str) -> str | None:
        typed = self._ask_host("input", title=title)
        return typed if isinstance(typed, str) else None

    def edit(self, name: str, text: str, save: Callable[[str], T]) -> T | None:
        typed = self._ask_host("editor", title=f"The text of {name}", text=text)
        edited = typed.strip() if isinstance(typed, str) else ""
        return None if edited in ("", text) else save(edited)
