"""Moving in from other tools."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vault_memory.cli import terminal
from vault_memory.cli.app import App, command, command_group
from vault_memory.text import counted, printable

if TYPE_CHECKING:
    from vault_memory.importers.report import Report

_NOUNS = {
    "entry": ("entry", "entries"),
    "skill": ("skill",),
    "standing": ("standing instruction",),
    "setting": ("setting",),
    "conversation": ("conversation",),
}

_FOLDER = click.Path(path_type=Path, readable=False)
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be imported, and change nothing.")


@command_group(
    "import", examples=["vault-memory import hermes --dry-run", "vault-memory import markdown ~/notes"]
)
def import_from(app: App) -> None:
    """Bring in memories from another tool, or a folder of notes.

    The source is only read. An import is one commit, and running it again adds only what is new.
    """
    raise click.UsageError("Name the source: hermes, claude-code or markdown.")


@command(group=import_from, examples=["vault-memory import hermes", "vault-memory import hermes ~/.pi/agent"])
@click.argument("directory", metavar="[DIR]", type=_FOLDER, required=False)
@_dry_run
def hermes(app: App, directory: Path | None, dry_run: bool) -> None:
    """Import pi-hermes-memory's entries, skills, rules, settings and conversations.

    DIR is the agent directory: by default Selesai's, or else Pi's.
    """
    from vault_memory.importers.running import from_hermes

    _show(app, from_hermes(app.unprepared_store, app.caller(), directory, dry_run=dry_run), dry_run)


@command("claude-code", group=import_from, examples=["vault-memory import claude-code --dry-run"])
@click.argument("directory", metavar="[DIR]", type=_FOLDER, required=False)
@_dry_run
def claude_code(app: App, directory: Path | None, dry_run: bool) -> None:
    """Import Claude Code's memory folders.

    DIR is ~/.claude by default, and may also be one project's folder in it.
    """
    from vault_memory.importers.running import from_claude_code

    _show(app, from_claude_code(app.unprepared_store, app.caller(), directory, dry_run=dry_run), dry_run)


@command(
    group=import_from,
    examples=["vault-memory import markdown ~/notes", "vault-memory import markdown docs --project orchard"],
)
@click.argument("directory", metavar="DIR", type=_FOLDER)
@click.option("--project", metavar="NAME", help="File the notes under this project, not globally.")
@_dry_run
def markdown(app: App, directory: Path, project: str | None, dry_run: bool) -> None:
    """Import a folder of notes, or one, keeping names, folders and front matter."""
    from vault_memory.importers.running import from_markdown

    _show(app, from_markdown(app.unprepared_store, app.caller(project), directory, dry_run=dry_run), dry_run)


def _show(app: App, report: "Report", dry_run: bool) -> None:
    app.report({"dry_run": dry_run} | asdict(report), _lines(report, dry_run))


def _lines(report: "Report", dry_run: bool) -> Iterator[str]:
    for item in report.imported:
        if dry_run or item.remark:
            remark = terminal.dim(f" ({item.remark})") if item.remark else ""
            yield f"{item.source} → {printable(item.path)}{remark}"
    for skipped in report.skipped:
        yield f"{click.style('Skipped', fg='yellow')} {skipped.source}: {skipped.reason}."

    counts = Counter[str](item.kind for item in report.imported) + Counter(conversation=report.conversations)
    what = ", ".join(counted(counts[kind], *nouns) for kind, nouns in _NOUNS.items() if counts[kind])
    summary = [f"{'Would import' if dry_run else 'Imported'} {what}." if what else "Nothing new to import."]
    if report.unchanged:
        summary.append(f"{report.unchanged:,} imported before.")
    if report.skipped:
        summary.append(f"{len(report.skipped):,} skipped.")
    yield " ".join(summary)
    if report.commit:
        yield terminal.dim(f"`vault-memory undo {report.commit[:7]}` takes the commit back.")
