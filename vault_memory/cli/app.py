"""What every command is given: a client, a dialog, and a way to print its result."""

import json
import sys
from collections.abc import Callable, Iterable
from functools import wraps

import click

from vault_memory.api.client import Caller, Client, working_folder
from vault_memory.api.dialog import Dialog
from vault_memory.api.serialize import response
from vault_memory.base import limits
from vault_memory.base.errors import ListingError, UsageError, VaultError
from vault_memory.base.paths import Home
from vault_memory.base.text import decode, printable
from vault_memory.cli import parsing, terminal
from vault_memory.cli.dialog import TerminalDialog


class App:
    def __init__(self) -> None:
        self.json = False

    def client(self, project: str | None = None, *, global_only: bool = False, actor: str = "cli") -> Client:
        """Return a client, creating the vault on first use."""
        return self.unprepared_client(project, global_only=global_only, actor=actor).prepared()

    def unprepared_client(
        self, project: str | None = None, *, global_only: bool = False, actor: str = "cli"
    ) -> Client:
        """Return a client without creating or repairing anything."""
        caller = Caller(actor=actor, cwd=working_folder(), project=project, global_only=global_only)
        return Client.of(Home.locate(), caller, terminal.progress)

    @property
    def dialog(self) -> Dialog | None:
        """The way to ask the person, if one is at the terminal."""
        can_ask = not self.json and sys.stdin.isatty() and terminal.is_interactive()
        return TerminalDialog() if can_ask else None

    def report(self, result: object, lines: Iterable[str] = ()) -> None:
        """Print `result` for a program or `lines` for a person, and exit with 1 unless it is a success."""
        if not self.print(result, lines):
            raise click.exceptions.Exit(1)

    def print(self, result: object, lines: Iterable[str] = ()) -> bool:
        """Print a result or an error, and return whether it is a success."""
        data = response(result)
        if self.json:
            click.echo(json.dumps(data))
            return bool(data["success"])
        for line in lines:
            terminal.say(line)
        for warning in data.get("warnings", ()):
            terminal.note(click.style(printable(warning), fg="yellow"))
        if not data["success"] and "error" in data:
            terminal.note(f"{click.style('Error:', fg='red', bold=True)} {printable(data['error'])}")
        if isinstance(result, ListingError):
            for match in result.matches:
                terminal.note(f"  {printable(match)}")
        return bool(data["success"])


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
    """Return the text that was typed, or standard input for a dash."""
    if value != "-":
        return value
    if sys.stdin.isatty():
        terminal.note(terminal.dim("Type the text, then press Ctrl-D on a line of its own."))
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise VaultError(f"Standard input is over the limit of {limits.FILE_BYTES:,} bytes. Split it.")
    return decode(data, "the input")


def json_option(*, hidden: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def set_json(ctx: click.Context, _: click.Parameter, given: bool) -> None:
        ctx.ensure_object(App).json |= given

    return click.option(
        "--json",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        hidden=hidden,
        callback=set_json,
        help="Print one JSON object.",
    )


def _with_app(function: Callable[..., None]) -> Callable[..., None]:
    @json_option()
    @click.pass_context
    @wraps(function)
    def run(ctx: click.Context, /, **arguments: object) -> None:
        try:
            function(ctx.ensure_object(App), **arguments)
        except UsageError as error:
            ctx.fail(str(error))

    return run


def _epilog(examples: Iterable[str]) -> str | None:
    lines = [f"  {example}" for example in examples]
    return "\n".join(["\b", "Examples:", *lines]) if lines else None
