"""Commands that show the vault's past, and take it back."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import click

from vault_memory.api.render import history
from vault_memory.api.tools import memory_results
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural, printable
from vault_memory.cli import options, terminal
from vault_memory.cli.app import App, Result, command
from vault_memory.git.log import Commit
from vault_memory.history import audit
from vault_memory.history import undo as undoing
from vault_memory.history.events import HistoryEvent
from vault_memory.store.format.entry import timestamp


@command(
    examples=[
        "vault-memory log --since yesterday --diff",
        "vault-memory log --project api --actor claude-code",
        "vault-memory log k3f9x2m7qa",
    ]
)
@click.argument("entry", metavar="[ID]", required=False)
@options.project_filter
@click.option("--actor", metavar="NAME", help="Only what this host or person did.")
@click.option("--session", metavar="ID", help="Only what this conversation did.")
@click.option("--since", metavar="DATE", help='Such as 2026-03-31, yesterday or "3 days ago".')
@click.option("--until", metavar="DATE", help="Up to the end of this date.")
@click.option("--limit", "-n", type=click.IntRange(min=1), default=20, metavar="N", help="[default: 20]")
@click.option("--diff", "-p", "diffs", is_flag=True, help="Show what changed, word by word.")
def log(app: App, limit: int, diffs: bool, **wanted: str | None) -> None:
    """List changes, newest first. ID keeps to one memory."""
    events = audit.log(app.store, audit.Filter(**wanted), limit, diffs=diffs)
    lines = [terminal.fitted(history.log_text(events, colour=True))]
    if len(events) == limit and terminal.is_interactive():
        lines.append(terminal.dim(f"These are the newest {limit:,}. --limit shows more."))
    app.report({"count": len(events), "commits": [_fields(event, diffs) for event in events]}, lines)


@command(examples=["vault-memory why k3f9x2m7qa", "vault-memory why user/editor.md"])
@options.entry_id
def why(app: App, entry_id: str) -> None:
    """Tell who wrote a memory, and every change since.

    It follows moves and merges, and also knows memories that were removed.
    """
    story = audit.why(app.store, entry_id)
    result = {
        "entry": story.entry and memory_results.entry_fields(story.entry),
        "uncommitted": story.uncommitted,
        "commits": [_fields(event, True) for event in story.events],
    }
    app.report(result, [terminal.fitted(history.story_text(story, colour=True))])


@command(examples=["vault-memory undo", "vault-memory undo 4be81c07", "vault-memory undo --session 019a4f2e"])
@click.argument("commit", required=False)
@click.option("--session", metavar="ID", help="Reverse all that this conversation wrote.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask, even if it deletes many entries.")
def undo(app: App, commit: str | None, session: str | None, yes: bool) -> None:
    """Reverse this machine's last change, or a given one.

    Run it again to go further back. It makes a new commit, and never overwrites a later edit.
    """
    if commit is not None and session is not None:
        raise click.UsageError("Give a commit or --session, not both.")
    attempt = partial(undoing.undo, app.store, app.caller(), commit=commit, session=session)
    can_ask = not app.json and terminal.is_interactive() and sys.stdin.isatty()

    def is_meant(targets: Sequence[Commit]) -> bool:
        """Any write commits hand edits along the way, so those can be the last change unexpectedly."""
        is_named = commit is not None or session is not None
        return is_named or targets[0].action not in (None, "hand-edit")

    try:
        undone = attempt(may_drop_many=lambda targets: yes or (not can_ask and is_meant(targets)))
    except undoing.ManyEntriesError as error:
        if not can_ask:
            raise
        agreed = _confirmed(error)
        undone = attempt(may_drop_many=lambda targets: tuple(target.id for target in targets) == agreed)
    result = {
        "commit": undone.commit,
        "undone": [_fields(event, False) for event in undone.reversed],
        "paths": list(undone.paths),
        "warnings": list(undone.warnings),
    }
    summary = f"Undone in {plural(len(undone.paths), 'file')}. To redo: vault-memory undo {undone.commit[:8]}"
    app.report(result, [history.log_text(undone.reversed, colour=True), summary])


def _confirmed(error: undoing.ManyEntriesError) -> tuple[str, ...]:
    """Ask, and give the commits that the answer was about. Another may land while the question waits."""
    rest = error.number - len(error.paths)
    for line in (
        error.summary,
        *(f"  {path}" for path in error.paths),
        *[f"  and {rest:,} more"] * (rest > 0),
    ):
        terminal.say(printable(line))
    if not click.confirm("Delete them?"):
        raise VaultError("Nothing was undone.")
    return error.commits


def _fields(event: HistoryEvent, with_changes: bool) -> Result:
    fields = asdict(event) | {"time": timestamp(event.time)}
    return {name: value for name, value in fields.items() if with_changes or name != "changes"}
