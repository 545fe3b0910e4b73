"""The command that walks through conflicts."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict
from difflib import unified_diff

import click

from vault_memory.base.text import plural, printable
from vault_memory.cli import terminal
from vault_memory.cli.app import App, Result, command
from vault_memory.cli.commands import sync
from vault_memory.sync import conflicts, run
from vault_memory.sync.conflicts import Conflict
from vault_memory.sync.merge.trees import FileConflict

_KEEP = click.Choice(
    ["original", "copy", "edit", "deletion", "local", "remote", "both"], case_sensitive=False
)


@command(
    examples=[
        "vault-memory resolve",
        "vault-memory resolve c41f09a2e7 --keep copy",
        "vault-memory resolve STANDING.md --keep remote",
    ]
)
@click.argument("name", metavar="[ID|PATH]", required=False)
@click.option("--keep", type=_KEEP, help="What to keep. Each conflict lists its own choices.")
@click.option("--list", "only_list", is_flag=True, help="Show the conflicts and change nothing.")
def resolve(app: App, name: str | None, keep: str | None, only_list: bool) -> None:
    """Settle the conflicts that a sync found.

    On a terminal it asks about each one. History keeps whatever you drop.
    """
    if keep and (only_list or not name):
        raise click.UsageError("--keep needs the id or path of one conflict, and no --list.")
    store = app.store
    waiting = [conflicts.named(store, name)] if name else conflicts.pending(store)
    asking = not (keep or only_list or app.json) and sys.stdin.isatty() and terminal.is_interactive()
    if not (keep or asking) or not waiting:
        shown = [line for conflict in waiting for line in (*_shown(conflict), _how(conflict))]
        app.report({"conflicts": [*map(_described, waiting)]}, shown or ["No conflicts."])
        return

    settled: list[Conflict] = []
    for listed in waiting:
        # Settling one conflict can change the text that the next is about.
        conflict = conflicts.named(store, listed.path) if settled else listed
        choice = keep or _ask(conflict)
        if choice != "skip":
            conflicts.settle(store, app.caller(), conflict, choice)
            settled.append(conflict)
    left = conflicts.pending(store)
    result: Result = {"resolved": [conflict.path for conflict in settled]}
    lines = [f"Resolved {plural(len(settled), 'conflict')}; {len(left):,} left."]
    if _any_held(settled) and not _any_held(left):
        synced = run.sync(store, app.caller().actor)
        result |= {"sync": asdict(synced), "warnings": synced.warnings}
        lines += sync.lines(synced)
        left = conflicts.pending(store)
    app.report(result | {"conflicts": [*map(_described, left)]}, lines)


def _any_held(found: list[Conflict]) -> bool:
    return any(isinstance(conflict.subject, FileConflict) for conflict in found)


def _ask(conflict: Conflict) -> str:
    for line in _shown(conflict):
        terminal.say(line)
    choices = click.Choice([*conflict.choices, "skip"], case_sensitive=False)
    return str(click.prompt("Keep", type=choices, default="skip"))


def _described(conflict: Conflict) -> Result:
    return {"path": conflict.path, "versions": conflict.options, "choices": conflict.choices}


def _how(conflict: Conflict) -> str:
    name = shlex.quote(conflict.names[0])
    return terminal.dim(f"  vault-memory resolve {name} --keep {'|'.join(conflict.choices)}\n")


def _shown(conflict: Conflict) -> Iterator[str]:
    yield click.style(printable(conflict.path), bold=True)
    (one, first), (other, second) = conflict.options.items()
    if first is None or second is None:
        yield "  Edited on one machine, and deleted on another:"
        yield from (f"    {printable(line)}" for line in (first or "").splitlines())
        return
    for line in unified_diff(first.splitlines(), second.splitlines(), one, other, lineterm=""):
        if not line.startswith("@@"):
            yield click.style(f"  {printable(line)}", fg={"-": "red", "+": "green"}.get(line[:1]))
