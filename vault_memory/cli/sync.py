"""The command that syncs."""

from collections.abc import Iterator
from dataclasses import asdict

import click

from vault_memory.cli.app import App, command
from vault_memory.sync import exchange
from vault_memory.sync.exchange import Synced
from vault_memory.sync.summary import Changes
from vault_memory.text import counted


@command(
    examples=[
        "vault-memory sync --remote git@example.com:me/memory.git",
        "vault-memory sync",
        "vault-memory sync --adopt",
    ]
)
@click.option("--remote", "url", metavar="URL", help="Sync with this git remote, now and from now on.")
@click.option("--adopt", is_flag=True, help="Accept a purged or rewritten history, and keep unsynced work.")
def sync(app: App, url: str | None, adopt: bool) -> None:
    """Exchange memory with your git remote.

    Commits hand edits, fetches, merges entry by entry, scans for secrets and pushes.
    """
    actor = app.caller().actor
    if adopt:
        from vault_memory.purge import spreading

        synced = spreading.adopt(app.store, actor, url)
    else:
        synced = exchange.sync(app.store, actor, url)
    app.report(asdict(synced), lines(synced))


def lines(synced: Synced) -> Iterator[str]:
    if synced.received == synced.sent == Changes():
        yield f"Up to date with {synced.remote}"
    else:
        yield f"Synced with {synced.remote}"
        yield f"  Received: {synced.received}"
        yield from (click.style(f"    {change}", fg="yellow") for change in synced.received.instructions)
        yield f"  Sent: {synced.sent}"
    if synced.conflicts:
        count = counted(len(synced.conflicts), "conflict")
        yield click.style(f"{count}, with every version kept. Run `vault-memory resolve`.", fg="yellow")
