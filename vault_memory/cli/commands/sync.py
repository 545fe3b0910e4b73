"""The command that syncs."""

import sys
from collections.abc import Iterator
from dataclasses import asdict

import click

from vault_memory.base.text import plural
from vault_memory.cli import terminal
from vault_memory.cli.app import App, command
from vault_memory.sync import run
from vault_memory.sync.deletions import HeldBack
from vault_memory.sync.run import Synced
from vault_memory.sync.summary import ChangeSummary


@command(
    examples=[
        "vault-memory sync --remote git@example.com:me/memory.git",
        "vault-memory sync",
        "vault-memory sync --adopt",
        "vault-memory sync --keep",
    ]
)
@click.option("--remote", "url", metavar="URL", help="Sync with this git remote, now and from now on.")
@click.option("--adopt", is_flag=True, help="Accept a purged or rewritten history, and keep unsynced work.")
@click.option("--keep", is_flag=True, help="Keep all that the remote has lost or deleted, and send it back.")
@click.option("--yes", is_flag=True, help="Accept many deletions without asking. `undo` reverses that.")
def sync(app: App, url: str | None, adopt: bool, keep: bool, yes: bool) -> None:
    """Exchange memory with your git remote.

    Commits hand edits, fetches, merges entry by entry, scans for secrets and pushes.
    If that would delete many entries here, it asks, or holds the deletions back.
    """
    if keep and (adopt or yes):
        raise click.UsageError("--keep deletes nothing, so it cannot be given with --adopt or --yes.")
    actor = app.caller().actor
    if adopt:
        from vault_memory.maintenance.purge import run as spreading

        synced = spreading.adopt(app.store, actor, url)
    else:
        synced = run.sync(app.store, actor, url, keep=keep)
    held_back = synced.held_back
    asking = not (keep or yes or app.json) and sys.stdin.isatty() and terminal.is_interactive()
    if held_back and asking:
        for line in _listing(held_back):
            terminal.say(line)
        yes = click.confirm("Delete them here too? `vault-memory undo` would bring them back.")
    shown = [*_listing(held_back)] if held_back and not asking else []
    if held_back and (keep or yes):
        synced = run.decide(app.store, actor, synced, drop=yes)
        shown.append("Deleted them here. `vault-memory undo` brings them back." if yes else "Sent them back.")
    app.report(asdict(synced), [*lines(synced), *shown])


def _listing(held_back: HeldBack) -> Iterator[str]:
    entries = plural(held_back.count, "entry", "entries")
    yield click.style(f"The remote no longer has {entries}:", fg="yellow")
    yield from held_back.listing()


def lines(synced: Synced) -> Iterator[str]:
    if synced.received == synced.sent == ChangeSummary() and not synced.held_back:
        yield f"Up to date with {synced.remote}"
    else:
        yield f"Synced with {synced.remote}"
        yield f"  Received: {synced.received}"
        yield from (click.style(f"    {change}", fg="yellow") for change in synced.received.instructions)
        yield f"  Sent: {synced.sent}"
    if synced.conflicts:
        count = plural(len(synced.conflicts), "conflict")
        yield click.style(f"{count}, with every version kept. Run `vault-memory resolve`.", fg="yellow")
