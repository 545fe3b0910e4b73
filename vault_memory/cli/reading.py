"""Commands that find and show memories."""

import shutil
from collections.abc import Iterator

import click

from vault_memory.cli import options, terminal
from vault_memory.cli.app import App, command
from vault_memory.entry import Entry, age
from vault_memory.memories import reading
from vault_memory.memories.excerpt import excerpt, reason_note
from vault_memory.search.highlight import highlights
from vault_memory.text import one_line, printable
from vault_memory.tools import memory_results

_EXCERPT_CHARS = 500


@command(
    free_text=True,
    examples=[
        "vault-memory search how do we deploy?",
        "vault-memory search '\"rate limit\" OR throttle' --project api",
        "vault-memory search pnpm --category correction --json",
    ],
)
@click.argument("query", nargs=-1, required=True)
@options.target_filter
@options.project_filter
@options.global_filter
@click.option("--category", type=options.CATEGORY, help="Only this category.")
@click.option(
    "--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most hits to show."
)
def search(
    app: App,
    query: tuple[str, ...],
    target: str | None,
    project: str | None,
    global_only: bool,
    category: str | None,
    limit: int,
) -> None:
    """Find memories, best match first.

    Ask a plain question, or use "quoted phrases", AND, OR and NOT.
    """
    asked = " ".join(query)
    within = reading.scope(
        app.store, target=target, project=project, global_only=global_only, category=category
    )
    found = reading.search(app.store, asked, within, limit)
    result = memory_results.found(found, asked)
    if not terminal.is_interactive():
        app.report(result, (_row(hit.entry) for hit in found.hits))
    elif found.hits or found.skills or found.vault_is_empty:
        cards = (line for hit in found.hits for line in _card(hit.entry, asked))
        app.report(result, [*cards, *(terminal.dim(f"Related skill: {skill.id}") for skill in found.skills)])
    else:
        app.report(result, [result["message"]])


@command("list", examples=["vault-memory list --target user", "vault-memory list --project api --json"])
@options.target_filter
@options.project_filter
@options.global_filter
def list_entries(app: App, target: str | None, project: str | None, global_only: bool) -> None:
    """List memories, oldest first."""
    found = reading.entries(
        app.store, reading.scope(app.store, target=target, project=project, global_only=global_only)
    )
    result = {
        "count": len(found.entries),
        "entries": [memory_results.entry_fields(entry) for entry in found.entries],
        "warnings": list(found.warnings),
    }
    app.report(result, _table(found.entries) if terminal.is_interactive() else map(_row, found.entries))


@command(examples=["vault-memory show k3f9x2m7qa", "vault-memory show user/editor.md"])
@options.entry_id
def show(app: App, entry_id: str) -> None:
    """Print one memory, given its id or path."""
    fields = memory_results.entry_fields(reading.get(app.store, entry_id))
    about = {name: ", ".join(value) if isinstance(value, list) else value for name, value in fields.items()}
    rows = (
        [terminal.dim(name), one_line(str(value), 1000)]
        for name, value in about.items()
        if value and name != "text"
    )
    app.report(fields, [*terminal.table(rows), "", printable(fields["text"])])


def _place(entry: Entry) -> str:
    kind = entry.category or entry.target if entry.target == "failure" else entry.target
    return one_line(f"{kind}:{entry.project}" if entry.project else kind, 60)


def _row(entry: Entry) -> str:
    """One line of tab-separated fields, for a pipe."""
    text = printable(" ".join(entry.text.split()))
    return "\t".join((one_line(entry.id, 200), _place(entry), age(entry.updated), text))


def _card(entry: Entry, query: str) -> Iterator[str]:
    import textwrap  # a pipe gets no cards, and need not wait for this

    notes = [_place(entry), age(entry.updated), " ".join(f"#{tag}" for tag in entry.tags)]
    conflict = (
        click.style(f"  conflicts with {printable(entry.conflict_of)}", fg="red") if entry.conflict_of else ""
    )
    about = terminal.dim(" · ".join(filter(None, notes)))
    yield f"{click.style(one_line(entry.id, 200), fg='cyan')}  {about}{conflict}"
    text = excerpt(entry.text, query, _EXCERPT_CHARS)
    if reason := reason_note(entry):
        text += f"\n{reason}"
    width = max(20, shutil.get_terminal_size().columns - 2)
    text = "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n"))
    yield textwrap.indent(terminal.highlighted(text, highlights(text, query)), "  ") + "\n"


def _table(entries: list[Entry]) -> list[str]:
    starts = terminal.table(
        [
            click.style(one_line(entry.id, 24), fg="cyan"),
            terminal.dim(_place(entry)),
            terminal.dim(age(entry.updated)),
            "|",
        ]
        for entry in entries
    )
    room = max(20, shutil.get_terminal_size().columns - terminal.columns(starts[0])) if starts else 0
    lines = [
        start[:-1] + terminal.clipped(entry.text[:1000], room)
        for start, entry in zip(starts, entries, strict=True)
    ]
    return lines or ["Nothing here yet. Add a memory with `vault-memory add TEXT`."]
