"""Commands that check and repair."""

import click

from vault_memory.api import doctor
from vault_memory.api.render.table import table
from vault_memory.base.text import printable
from vault_memory.cli.app import App, command
from vault_memory.hosts.install.run import examine_hosts

_COLOURS = {"ok": "green", "repaired": "cyan", "warning": "yellow", "problem": "red"}


@command("doctor", examples=["vault-memory doctor", "vault-memory doctor --restore"])
@click.option("--restore", is_flag=True, help="Also bring back emptied, zero-filled and missing files.")
def check(app: App, restore: bool) -> None:
    """Check everything, repair what is safe to, explain the rest."""
    client = app.unprepared_client()
    found = doctor.Diagnosis(doctor.examine(client, restore=restore) + examine_hosts(client))
    rows = ([click.style(c.state, fg=_COLOURS[c.state]), c.name, printable(c.detail)] for c in found.checks)
    app.report(found, table(rows))


@command(examples=["vault-memory reindex"])
def reindex(app: App) -> None:
    """Rebuild the search index from the files.

    With semanticSearch on, this also fetches the model if it is missing, and waits for every vector.
    """
    done = doctor.reindex(app.client())
    app.report(done, [done.message])
