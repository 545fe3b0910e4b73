"""Commands for past conversations."""

import shutil
import textwrap
from pathlib import Path

import click

from vault_memory.api import conversations
from vault_memory.api.conversations import ConversationSummary, MessageHit, StoredMessage, local_time
from vault_memory.api.render.conversations import index_lines
from vault_memory.api.render.table import table
from vault_memory.api.tools.conversations import SNIPPET_CHARS
from vault_memory.base.text import one_line, plural, printable
from vault_memory.cli import terminal
from vault_memory.cli.app import App
from vault_memory.commandline import options
from vault_memory.commandline.declare import command, command_group

_CARD_CHARS = 500


@command_group("sessions", examples=["vault-memory sessions search what did we decide about auth?"])
def sessions(app: App) -> None:
    """Search, read and forget past conversations."""
    _list_latest(app)


@command(group=sessions, examples=["vault-memory sessions index", "vault-memory sessions index ~/old-laptop"])
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path, readable=False))
def index(app: App, paths: tuple[Path, ...]) -> None:
    """Import transcripts from the hosts' folders, or from PATH."""
    indexed = conversations.index(app.client(), paths)
    app.report(indexed, index_lines(indexed))


@command(
    group=sessions,
    free_text=True,
    examples=[
        "vault-memory sessions search why did the deploy fail last week?",
        "vault-memory sessions search '\"rate limit\"' --project api --from 2026-03-01",
    ],
)
@click.argument("query", nargs=-1, required=True)
@options.project_filter
@click.option(
    "--role", type=click.Choice(conversations.ROLES, case_sensitive=False), help="Only what this side said."
)
@click.option("--from", "first", metavar="DATE", help="Not before this day or time.")
@click.option("--to", "last", metavar="DATE", help="Not after this day or time.")
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="The most hits to show."
)
def search(
    app: App,
    query: tuple[str, ...],
    project: str | None,
    role: str | None,
    first: str | None,
    last: str | None,
    limit: int,
) -> None:
    """Find messages, best match first.

    Ask a plain question, or use "quoted phrases", AND, OR and NOT.
    """
    asked, cards = " ".join(query), terminal.is_interactive() and not app.json
    found = conversations.search(
        app.client(),
        asked,
        limit=limit,
        snippet_chars=_CARD_CHARS if cards else SNIPPET_CHARS,
        project=project,
        role=role,
        first=first,
        last=last,
    )
    if cards:
        app.report(found, [_card(hit, asked) for hit in found.hits] or [conversations.NO_MATCH])
    else:
        app.report(found, map(_row, found.hits))


@command(group=sessions, examples=["vault-memory sessions show", "vault-memory sessions show 3763e4dc"])
@click.argument("session", metavar="[ID]", required=False)
@click.option(
    "--turn", type=click.IntRange(1), metavar="N", help="Only your Nth message, and the replies to it."
)
def show(app: App, session: str | None, turn: int | None) -> None:
    """Print a conversation, or with no ID list the latest."""
    if session is None:
        if turn:
            raise click.UsageError("Give the ID of the conversation that has this turn.")
        _list_latest(app)
        return
    shown = conversations.show(app.client(), session, turn)
    fields = vars(shown) | {"started": local_time(shown.started), "messages": None}
    about = table([terminal.dim(name), one_line(str(value), 1000)] for name, value in fields.items() if value)
    messages = (f"\n{_heading(message)}\n{printable(message.text)}" for message in shown.messages)
    app.report(shown, [*about, *messages])


@command(
    group=sessions,
    examples=[
        "vault-memory sessions forget 3763e4dc",
        "vault-memory sessions forget --folder ~/clients/acme",
    ],
)
@click.argument("session", metavar="[ID]", required=False)
@click.option("--project", metavar="NAME", help="Every conversation so far in this project.")
@click.option(
    "--folder", type=click.Path(readable=False), help="Every conversation so far in or under this folder."
)
@click.option("--yes", is_flag=True, help="Don't ask first.")
def forget(app: App, session: str | None, project: str | None, folder: str | None, yes: bool) -> None:
    """Erase conversations from search, for good.

    The host's own transcripts are left where they are, and are not read again.
    """
    erasure = conversations.forget(
        app.client(), session=session, project=project, folder=folder, yes=yes, dialog=app.dialog
    )
    lines = [
        f"Forgot {plural(erasure.conversations, 'conversation')}. The hosts' own files were not touched."
    ]
    if not session:
        lines.append("To keep later ones out too, add it to the setting sessionSearch.exclude.")
    app.report(erasure, lines)


def _list_latest(app: App) -> None:
    latest = conversations.recent(app.client())
    nothing = ["No conversations were found. Import some with `vault-memory sessions index FOLDER`."]
    lines = table(map(_summary_cells, latest.sessions)) or (nothing if terminal.is_interactive() else [])
    app.report(latest, lines)


def _summary_cells(summary: ConversationSummary) -> list[str]:
    return [
        click.style(one_line(summary.session, 200), fg="cyan"),
        local_time(summary.started),
        one_line(summary.project or "-", 40),
        terminal.dim(f"{summary.host}, {plural(summary.message_count, 'message')}"),
        summary.title,
    ]


def _row(hit: MessageHit) -> str:
    """Return one line of tab-separated fields, for a pipe."""
    cells = (hit.session, hit.timestamp, hit.project or "", hit.role, hit.text)
    return "\t".join(printable(" ".join(cell.split())) for cell in cells)


def _card(hit: MessageHit, query: str) -> str:
    about = terminal.dim(" · ".join(filter(None, (hit.project, local_time(hit.timestamp)))))
    heading = f"{click.style(one_line(hit.session, 200), fg='cyan')}  {about}\n"
    width = max(20, shutil.get_terminal_size().columns - 2)
    text = textwrap.fill(f"{hit.role}: {' '.join(hit.text.split())}", width, break_on_hyphens=False)
    before, after = (
        terminal.dim(terminal.clipped(f"{turn.role}: {turn.text}", width)) if turn else ""
        for turn in (hit.before, hit.after)
    )
    lines = filter(None, (before, terminal.highlighted(text, conversations.highlights(text, query)), after))
    return heading + textwrap.indent("\n".join(lines), "  ") + "\n"


def _heading(message: StoredMessage) -> str:
    return f"{click.style(message.role, bold=True)}  {terminal.dim(local_time(message.timestamp))}"
