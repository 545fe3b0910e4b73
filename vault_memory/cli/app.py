"""What every command is given: the vault, the caller, and a way to report."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.base.text import decode, printable
from vault_memory.cli import parsing, terminal

if TYPE_CHECKING:
    from vault_memory.api.client import Client
    from vault_memory.api.dialog import Dialog
    from vault_memory.store import Store
    from vault_memory.store.caller import Caller

Result = dict[str, Any]


class App:
    def __init__(self) -> None:
        self.json = False

    @staticmethod
    def note_json(ctx: click.Context, _: click.Parameter, given: bool) -> None:
        ctx.ensure_object(App).json |= given

    @cached_property
    def unprepared_store(self) -> "Store":
        """The store, without creating or mending anything."""
        from vault_memory.base.paths import Home
        from vault_memory.store import Store

        return Store(Home.locate(), terminal.progress)

    @cached_property
    def store(self) -> "Store":
        self.unprepared_store.prepare()
        return self.unprepared_store

    def caller(
        self, project: str | None = None, *, global_only: bool = False, actor: str = "cli"
    ) -> "Caller":
        from vault_memory.store.caller import Caller

        try:
            cwd = Path.cwd()
        except FileNotFoundError:
            cwd = Path(os.sep)  # a deleted folder belongs to no project
        return Caller(actor=actor, cwd=cwd, project=project, global_only=global_only)

    def client(
        self, project: str | None = None, *, global_only: bool = False, actor: str = "cli"
    ) -> "Client":
        from vault_memory.api.client import Client

        return Client(self.store, self.caller(project, global_only=global_only, actor=actor))

    def unprepared_client(self) -> "Client":
        """Give a client without creating or repairing anything."""
        from vault_memory.api.client import Client

        return Client(self.unprepared_store, self.caller())

    @property
    def dialog(self) -> "Dialog | None":
        """The way to ask the person, if one is at the terminal."""
        from vault_memory.cli.dialog import TerminalDialog

        can_ask = not self.json and sys.stdin.isatty() and terminal.is_interactive()
        return TerminalDialog() if can_ask else None

    def start_queued_work(self) -> None:
        """A write may have queued a consolidation, and no host is here to run it."""
        from vault_memory.learning import background

        background.start(self.store.home, self.store.config)

    def report(self, result: object, lines: Iterable[str] = ()) -> None:
        """Print `result` for a program or `lines` for a person, and exit with 1 unless it is a success."""
        from vault_memory.api.serialize import response

        self._print(data := response(result), lines)
        if not data["success"]:
            raise click.exceptions.Exit(1)

    def fail(self, error: VaultError) -> None:
        from vault_memory.api.serialize import response

        self._print(response(error), ())

    def _print(self, result: Result, lines: Iterable[str]) -> None:
        if self.json:
            click.echo(json.dumps(result))
            return
        for line in lines:
            terminal.say(line)
        for warning in result.get("warnings", ()):
            terminal.note(click.style(printable(warning), fg="yellow"))
        if not result["success"] and "error" in result:
            terminal.note(f"{click.style('Error:', fg='red', bold=True)} {printable(result['error'])}")
            for match in result.get("matches", ()):
                terminal.note(f"  {printable(match)}")


def command(
    name: str | None = None,
    *,
    examples: Iterable[str] = (),
    free_text: bool = False,
    group: click.Group | None = None,
) -> Callable[[Callable[..., None]], click.Command]:
    """Declare a command that takes `--json`, and whose function is given the `App` first."""

    def declare(function: Callable[..., None]) -> click.Command:
        declared = click.command(
            name, cls=parsing.FreeTextCommand if free_text else click.Command, epilog=_epilog(examples)
        )(_with_app(function))
        if group:
            group.add_command(declared)
        return declared

    return declare


def command_group(
    name: str, *, examples: Iterable[str] = ()
) -> Callable[[Callable[[App], None]], click.Group]:
    """Declare a group. Its function runs when no subcommand is named."""

    def declare(function: Callable[[App], None]) -> click.Group:
        @wraps(function)
        def by_default(app: App) -> None:
            if click.get_current_context().invoked_subcommand is None:
                function(app)

        group = click.group(name, parsing.Group, invoke_without_command=True, epilog=_epilog(examples))
        return group(_with_app(by_default))

    return declare


def text_argument(value: str) -> str:
    """Give the text that was typed, or standard input for a dash."""
    if value != "-":
        return value
    if sys.stdin.isatty():
        terminal.note(terminal.dim("Type the text, then press Ctrl-D on a line of its own."))
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise VaultError(f"Standard input is over the limit of {limits.FILE_BYTES:,} bytes. Split it.")
    return decode(data, "the input")


def _with_app(function: Callable[..., None]) -> Callable[..., None]:
    json_option = click.option(
        "--json",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=App.note_json,
        help="Print one JSON object.",
    )
    return json_option(click.make_pass_decorator(App, ensure=True)(function))


def _epilog(examples: Iterable[str]) -> str | None:
    lines = [f"  {example}" for example in examples]
    return "\n".join(["\b", "Examples:", *lines]) if lines else None
