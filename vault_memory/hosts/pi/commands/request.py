"""What every slash command receives, and parsing its arguments."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from vault_memory.api.client import Caller, Client
from vault_memory.api.serialize import response
from vault_memory.base import hints, process
from vault_memory.base.errors import VaultError, suggestion
from vault_memory.base.text import printable
from vault_memory.hosts.pi.conversation import PiConversation


class _ReportedError(VaultError):
    """A failure whose message is already the complete text to show."""


@dataclass
class Request:
    conversation: PiConversation
    name: str
    text: str  # what was typed after the name
    context_for: Callable[[str], Mapping[str, str]]
    json: bool = False

    @property
    def client(self) -> Client:
        """A client that writes as the person, not as the conversation, so `undo --session` skips it."""
        return self.conversation.client.as_caller(Caller(actor="cli", cwd=Path(self.conversation.cwd)))

    @property
    def words(self) -> list[str]:
        try:
            return process.split_words(self.text)
        except ValueError as error:
            raise VaultError(f'{error}. Put text that has an apostrophe in "double quotes".') from error

    def report(self, result: object, lines: Iterable[str] = ()) -> str:
        """Return `lines` and the result's warnings, or its JSON. For a failure, raise that text."""
        data = response(result)
        notes = list(data.get("warnings", ()))
        if "error" in data:
            notes += [data["error"], *(f"  {match}" for match in data.get("matches", ()))]
        text = json.dumps(data) if self.json else "\n".join([*lines, *map(printable, notes)]).rstrip()
        if not data["success"]:
            raise _ReportedError(click.unstyle(text))
        return text

    def handle(self, handler: click.Command | Callable[["Request"], str]) -> str:
        """Run a declared command, or a function that parses `text` itself. Return unstyled text."""
        try:
            return click.unstyle(self.run(handler) if isinstance(handler, click.Command) else handler(self))
        except _ReportedError:
            raise
        except VaultError as error:
            return self.report(error)

    def run(self, command: click.Command, subcommand: str = "") -> str:
        """Parse the typed words, apart from `subcommand`, as the arguments of `command`, and run it."""
        words, name = self.words, f"/{self.name} {subcommand}".rstrip()
        if subcommand and subcommand in words:
            words.remove(subcommand)
        if words[-1:] in (["--help"], ["-h"]) and "--" not in words:
            return command.get_help(click.Context(command, info_name=name))
        try:
            with command.make_context(name, words, obj=self) as context:
                return str(command.invoke(context))
        except click.ClickException as error:
            raise VaultError(f"{error.format_message()}\nSee `{name} --help`.") from error

    def run_subcommand(self, commands: Mapping[str, click.Command], default: str) -> str:
        """Run the subcommand that the first word names. `--json` may come before it."""
        word = next((word for word in self.words if word != "--json"), default)
        if word in commands:
            return self.run(commands[word], word)
        listed = f"The commands are {', '.join(commands)}."
        if word in ("--help", "-h"):
            return listed
        hint = suggestion(hints.closest_command(word, commands) or word, commands)
        raise VaultError(f"There is no such command.{hint} {listed}")


def command(*, free_text: bool = False) -> Callable[[Callable[..., str]], click.Command]:
    """Declare a command that takes `--json`, and whose function receives the `Request` first.

    With `free_text`, an argument may begin with a dash.
    """

    def declare(function: Callable[..., str]) -> click.Command:
        @click.command(add_help_option=False, context_settings={"ignore_unknown_options": free_text})
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
        @click.pass_obj
        @wraps(function)
        def declared(request: Request, /, as_json: bool, **arguments: Any) -> str:
            request.json = as_json
            return function(request, **arguments)

        return declared

    return declare
