"""The command that learns from past conversations."""

from typing import Any

import click

from vault_memory.api import learn as api
from vault_memory.api.render.learn import outcome_lines, plan_lines
from vault_memory.cli.app import App
from vault_memory.commandline import options
from vault_memory.commandline.declare import command


@command(
    examples=[
        "vault-memory learn",
        'vault-memory learn --all --since "30 days ago" --dry-run',
        "vault-memory learn --project api --no-model",
    ]
)
@options.project_filter
@click.option("--all", "everywhere", is_flag=True, help="Every project, not just the current one.")
@click.option(
    "--since", "--from", "first", metavar="DATE", help="Only conversations that went on after this."
)
@click.option("--until", "--to", "last", metavar="DATE", help="Only those that had begun by this date.")
@click.option("--no-model", is_flag=True, help="Send nothing. Only look for rules that you stated.")
@options.model_from
@click.option("--dry-run", is_flag=True, help="Only count the conversations and model calls.")
@click.option("--yes", "-y", is_flag=True, help="Make the model calls without asking.")
def learn(app: App, no_model: bool, dry_run: bool, yes: bool, **wanted: Any) -> None:
    """Propose memories from your past conversations.

    It says how many model calls that takes and where they go, and asks. Nothing is saved until you
    accept it in `vault-memory review`. If it is stopped, run it again to continue.
    """
    client = app.client()
    plan = api.plan(client, use_model=not no_model, dialog=None if yes or dry_run else app.dialog, **wanted)
    if dry_run:
        app.report(plan, plan_lines(plan))
        return
    if not app.json:
        app.say("\n".join(plan_lines(plan)))
    learned = api.learn(client, plan, yes=yes, dialog=app.dialog)
    app.report(learned, outcome_lines(learned))
