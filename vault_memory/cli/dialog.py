"""Asking a person at a terminal."""

from collections.abc import Sequence

import click

from vault_memory.api.dialog import Choice
from vault_memory.cli import terminal


class TerminalDialog:
    def say(self, text: str) -> None:
        terminal.say(text)

    def confirm(self, question: str, details: str = "") -> bool:
        if details:
            self.say(details)
        return click.confirm(question)

    def choose(self, question: str, choices: Sequence[Choice], details: str = "") -> str | None:
        if details:
            self.say(details)
        self.say(", ".join(f"[{choice.key}] {choice.label}" for choice in choices))
        keys = click.Choice([choice.key for choice in choices], case_sensitive=False)
        return str(click.prompt(question, type=keys))

    def ask(self, question: str) -> str | None:
        return str(click.prompt(question, default="", show_default=False))

    def edit(self, title: str, text: str) -> str | None:
        return click.edit(text, extension=".md")
