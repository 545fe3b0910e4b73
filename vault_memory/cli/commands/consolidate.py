"""The command that proposes a tidier memory."""

import click

from vault_memory.base.text import plural, printable
from vault_memory.cli import options
from vault_memory.cli.app import App, Result, command
from vault_memory.learning import proposals


@command(
    examples=[
        "vault-memory consolidate",
        "vault-memory consolidate --project orchard",
        "vault-memory consolidate --target user --no-model",
    ]
)
@options.target_filter
@options.project_filter
@options.global_filter
@click.option("--no-model", is_flag=True, help="Only look for duplicates, even if a model is set up.")
def consolidate(app: App, target: str | None, project: str | None, global_only: bool, no_model: bool) -> None:
    """Propose merging and retiring entries, for you to review.

    With no model it finds duplicates. With llmBaseUrl or llmCommand set, it also merges related
    entries and retires superseded ones. Nothing changes until you accept, in `vault-memory review`.
    """
    from vault_memory.learning import usage
    from vault_memory.learning.consolidation import run
    from vault_memory.learning.model.client import ModelClient
    from vault_memory.memory.entries import read

    store = app.store
    scope = read.scope(store, target=target, project=project, global_only=global_only)
    folders = [tally.folder for tally in store.read(lambda view: view.catalog.tallies(scope))]
    model = None if no_model else ModelClient.find(store.home, store.config)
    outcomes = run.on_request(store, app.caller(), folders, model)

    made = [outcome.proposal for outcome in outcomes if outcome.proposal]
    skipped = [reason for outcome in outcomes for reason in outcome.skipped]
    result: Result = {
        "proposals": [{"id": one.id, "title": one.title, "change_count": len(one.changes)} for one in made],
        "warnings": [*store.config.warnings, *([usage.skipped(skipped)] if skipped else [])],
    }
    lines = [f"{one.id}  {printable(one.title)}: {plural(len(one.changes), 'change')}" for one in made]
    if error := next((outcome.error for outcome in outcomes if outcome.error), None):
        result |= {"success": False, "error": f"{error} From there on, only duplicates were looked for."}
    elif not made:
        hint = "" if model or no_model else " Set llmBaseUrl or llmCommand to look beyond duplicates."
        lines.append(f"Nothing new to propose.{hint}")
    app.report(result, [*lines, *filter(None, [proposals.announcement(store)])])
