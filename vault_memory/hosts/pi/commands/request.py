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
        problem = (
            [data["error"], *(f"  {match}" for match in data.get("matches", ()))] if "error" in data else []
        )
        shown = [*lines, *map(printable, [*data.get("warnings", ()), *problem])]
        text = json.dumps(data) if self.json else "\n".join(shown).rstrip()
        if not data["success"]:
            raise _ReportedError(click.unstyle(text))
        return text

    def handle(self, handler: click.Command | Callable[["Request"], str]) -> str:
        """Run a declared command, or a function that parses `text` itself. Return unstyled text."""
        return click.unstyle(self.run(handler) if isinstance(handler, click.Command) else handler(self))

    def run(self, command: click.Command, *subcommand: str) -> str:
        """Parse the words that follow `subcommand` as the arguments of `command`, and run it."""
        words, name = self.words[len(subcommand) :], " ".join([f"/{self.name}", *subcommand])
        if words in (["--help"], ["-h"]):
            return command.get_help(click.Context(command, info_name=name))
        try:
            with command.make_context(name, words, obj=self) as context:
                return str(command.invoke(context))
        except click.ClickException as error:
            raise VaultError(f"{error.format_message()}\nSee `{name} --help`.") from error

    def run_subcommand(self, commands: Mapping[str, click.Command], default: click.Command) -> str:
        """Run the subcommand that the first word names, or `default` if that word is an option."""
        word = self.words[0]
        if word.startswith("-"):
            return self.run(default)
        if word not in commands:
            hint = suggestion(hints.closest_command(word, commands) or word, commands)
            raise VaultError(f"There is no such command.{hint} The commands are {', '.join(commands)}.")
        return self.run(commands[word], word)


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
            request.json |= as_json
            try:
                return function(request, **arguments)
            except _ReportedError:
                raise
            except VaultError as error:
                return request.report(error)

        return declared

    return declare
