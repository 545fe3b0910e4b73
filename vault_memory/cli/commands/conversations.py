"""Commands for past conversations."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from vault_memory.api.render.table import table
from vault_memory.api.tools import conversations as tool
from vault_memory.base.text import one_line, plural, printable
from vault_memory.cli import options, terminal
from vault_memory.cli.app import App, command, command_group
from vault_memory.conversations import archive_of
from vault_memory.conversations.database.indexer import IndexReport
from vault_memory.conversations.listing import Summary
from vault_memory.conversations.search.run import Filters, MessageHit, StoredMessage
from vault_memory.conversations.search.time_window import Window, local
from vault_memory.conversations.transcripts.formats import ROLES
from vault_memory.search.language.highlight import highlights

_LISTED = 20
_CARD_CHARS = 500
_SKIPS = {
    "broken_lines": "lines that are not JSON",
    "oversized_lines": "lines over the size limit",
    "other_records": "records with nothing said: tools, host notes, unknown types",
    "duplicates": "messages that were stored already, as in forks",
    "forgotten_messages": "copies of forgotten messages",
    "background_runs": "background runs of memory tools",
    "excluded_files": "excluded transcripts",
    "forgotten_files": "forgotten transcripts",
    "unknown_files": "files with no conversation that we recognise",
    "unreadable_files": "files or folders that could not be read",
}


@command_group("sessions", examples=["vault-memory sessions search what did we decide about auth?"])
def sessions(app: App) -> None:
    """Search, read and forget past conversations."""
    _list_latest(app)


@command(group=sessions, examples=["vault-memory sessions index", "vault-memory sessions index ~/old-laptop"])
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path, readable=False))
def index(app: App, paths: tuple[Path, ...]) -> None:
    """Import transcripts from the hosts' folders, or from PATH."""
    archive = archive_of(app.store)
    report = archive.index(paths, progress=terminal.progress)
    result = {
        "files": report.files,
        "unchanged": report.unchanged,
        "conversations": report.conversations,
        "messages": report.messages,
        "skipped": {kind: report.skipped[kind] for kind in _SKIPS},
        "warnings": archive.warnings(),
    }
    app.report(result, _report_lines(report))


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
@click.option("--role", type=click.Choice(ROLES, case_sensitive=False), help="Only what this side said.")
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
    size = _CARD_CHARS if cards else tool.SNIPPET_CHARS
    results = archive_of(app.store).search(
        asked, Filters(project, role, Window.between(first, last)), limit, size
    )
    result = tool.found(results, size)
    if cards:
        app.report(
            result, [line for hit in results.hits for line in _card(hit, asked)] or [result["message"]]
        )
    else:
        app.report(result, map(_row, results.hits))


@command(group=sessions, examples=["vault-memory sessions show", "vault-memory sessions show 3763e4dc"])
@click.argument("session", metavar="[ID]", required=False)
def show(app: App, session: str | None) -> None:
    """Print a conversation, or with no ID list the latest."""
    if session is None:
        _list_latest(app)
        return
    summary, messages = archive_of(app.store).show(session)
    fields = asdict(summary) | {"started": local(summary.started)}
    about = table([terminal.dim(k), one_line(str(v), 1000)] for k, v in fields.items() if v)
    said = (f"\n{_heading(message)}\n{printable(message.text)}" for message in messages)
    app.report(asdict(summary) | {"messages": [asdict(message) for message in messages]}, [*about, *said])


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
    chosen = [name for name in (session, project, folder) if name]
    if len(chosen) != 1:
        raise click.UsageError("Give one of ID, --project and --folder.")
    if not (yes or app.json) and terminal.is_interactive() and sys.stdin.isatty():
        what = "the conversation" if session else "every conversation in"
        click.confirm(f"Forget {what} {printable(chosen[0])}? This cannot be undone", abort=True)
    erasure = archive_of(app.store).forget(session=session, project=project, folder=folder)
    lines = [
        f"Forgot {plural(len(erasure.sessions), 'conversation')}. The hosts' own files were not touched."
    ]
    if not session:
        lines.append("To keep later ones out too, add it to the setting sessionSearch.exclude.")
    result = {
        "conversations": len(erasure.sessions),
        "messages": erasure.messages,
        "warnings": erasure.warnings,
    }
    app.report(result, lines)


def _list_latest(app: App) -> None:
    latest = archive_of(app.store).recent(_LISTED)
    nothing = ["No conversations were found. Import some with `vault-memory sessions index FOLDER`."]
    lines = table(map(_summary_cells, latest)) or (nothing if terminal.is_interactive() else [])
    app.report({"sessions": [asdict(summary) for summary in latest]}, lines)


def _summary_cells(summary: Summary) -> list[str]:
    return [
        click.style(one_line(summary.session, 200), fg="cyan"),
        local(summary.started),
        one_line(summary.project or "-", 40),
        terminal.dim(f"{summary.host}, {plural(summary.message_count, 'message')}"),
    ]


def _report_lines(report: IndexReport) -> Iterator[str]:
    news = f"{plural(report.messages, 'new message')}, {plural(report.conversations, 'new conversation')}"
    yield f"Read {plural(report.files, 'file')} ({report.unchanged:,} unchanged): {news}."
    if report.skipped:
        yield "Skipped:"
        yield from (
            f"{report.skipped[kind]:>9,}  {what}" for kind, what in _SKIPS.items() if report.skipped[kind]
        )


def _row(hit: MessageHit) -> str:
    """One line of tab-separated fields, for a pipe."""
    cells = (hit.session, hit.timestamp, hit.project or "", hit.role, hit.text)
    return "\t".join(printable(" ".join(cell.split())) for cell in cells)


def _card(hit: MessageHit, query: str) -> Iterator[str]:
    about = terminal.dim(" · ".join(filter(None, (hit.project, local(hit.timestamp)))))
    yield f"{click.style(one_line(hit.session, 200), fg='cyan')}  {about}"
    width = max(20, shutil.get_terminal_size().columns - 2)
    text = textwrap.fill(f"{hit.role}: {' '.join(hit.text.split())}", width, break_on_hyphens=False)
    before, after = (
        terminal.dim(terminal.clipped(f"{said.role}: {said.text}", width)) if said else ""
        for said in (hit.before, hit.after)
    )
    lines = filter(None, (before, terminal.highlighted(text, highlights(text, query)), after))
    yield textwrap.indent("\n".join(lines), "  ") + "\n"


def _heading(message: StoredMessage) -> str:
    return f"{click.style(message.role, bold=True)}  {terminal.dim(local(message.timestamp))}"
