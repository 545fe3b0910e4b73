"""Commands that check and repair."""

from dataclasses import asdict

import click

from vault_memory.api import doctor as checks
from vault_memory.api import entries
from vault_memory.api.render.table import table
from vault_memory.base.text import plural, printable
from vault_memory.cli.app import App, Result, command

_COLOURS = {"ok": "green", "repaired": "cyan", "warning": "yellow", "problem": "red"}


@command(examples=["vault-memory doctor", "vault-memory doctor --restore"])
@click.option("--restore", is_flag=True, help="Also bring back emptied, zero-filled and missing files.")
def doctor(app: App, restore: bool) -> None:
    """Check everything, repair what is safe to, explain the rest."""
    from vault_memory.hosts.install import registry

    found = checks.examine(app.unprepared_store, restore=restore) + registry.examine(app.unprepared_store)
    result: Result = {"checks": [asdict(check) for check in found]}
    if problems := sum(check.state == "problem" for check in found):
        result |= {"success": False, "error": f"{plural(problems, 'problem')} left for you to fix."}
    rows = ([click.style(c.state, fg=_COLOURS[c.state]), c.name, printable(c.detail)] for c in found)
    app.report(result, table(rows))


@command(examples=["vault-memory reindex"])
def reindex(app: App) -> None:
    """Rebuild the search index from the files.

    With semanticSearch on, this also fetches the model if it is missing, and waits for every vector.
    """
    done = entries.reindex(app.client())
    app.report(done, [done.message])
