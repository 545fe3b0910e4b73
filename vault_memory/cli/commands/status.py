"""Commands that describe the vault."""

from collections.abc import Iterator
from dataclasses import asdict

import click

from vault_memory.api import status as overview
from vault_memory.api.status import Overview, ProjectSummary
from vault_memory.base.text import plural, printable
from vault_memory.cli import terminal
from vault_memory.cli.app import App, command
from vault_memory.store.format.entry import Problem

_LISTED = 10


@command(examples=["vault-memory status", "vault-memory status --json"])
def status(app: App) -> None:
    """Show usage against caps, and files that need attention."""
    found = overview.overview(app.store, app.caller())
    result = {
        "vault": str(app.store.vault.root),
        "entry_count": sum(usage.entries for _, usage in found.folders),
        "folders": [
            {
                "path": tally.folder.path,
                "target": tally.folder.target,
                "project": tally.folder.project,
                "core": tally.core,
                "extended": tally.extended,
                "chars": usage.chars,
                "cap": usage.cap,
            }
            for tally, usage in found.folders
        ],
        "projects": [asdict(project) for project in found.projects],
        "conversation_count": found.conversations,
        "skill_count": found.skills,
        "standing_count": found.standing,
        "proposals": found.proposals,
        "sync": asdict(found.sync),
        "learning": asdict(found.learning),
        "problems": [asdict(problem) for problem in found.problems],
        "uncommitted": found.uncommitted,
        "warnings": found.warnings,
    }
    app.report(result, _status_lines(result["vault"], found))


@command(examples=["vault-memory projects"])
def projects(app: App) -> None:
    """List the projects that have memory."""
    tallies = app.store.read(lambda view: view.catalog.tallies())
    found = overview.project_summaries(app.store, app.caller(), tallies)
    nothing = ["No project has memory yet. In one, run `vault-memory add TEXT --target project`."]
    lines = _project_lines(found) or (nothing if terminal.is_interactive() else [])
    app.report({"projects": [asdict(project) for project in found]}, lines)


def _status_lines(vault: object, found: Overview) -> Iterator[str]:
    yield f"Vault: {printable(str(vault))}\n"
    heading = [click.style(title, bold=True) for title in ("Folder", "Core", "Extended", "Core usage")]
    rows = [
        [
            printable(tally.folder.path),
            f"{tally.core:,}",
            f"{tally.extended:,}",
            click.style(str(usage), fg="yellow" if usage.chars > 0.9 * usage.cap else None),
        ]
        for tally, usage in found.folders
    ]
    yield from terminal.table([heading, *rows])
    yield (
        f"\n{plural(found.skills, 'skill')}, {plural(found.standing, 'standing instruction')}, "
        f"{plural(found.conversations, 'past conversation')} indexed"
    )
    yield from found.sync.lines()
    if found.learning.calls or found.learning.queued:
        yield str(found.learning)
    if found.proposals:
        yield click.style(found.proposals, fg="yellow")
    if found.projects:
        yield "\n" + click.style("Projects", bold=True)
        yield from _project_lines(found.projects)
    if found.problems:
        yield "\n" + click.style("Files that need attention", bold=True)
        yield from _problem_lines(found.problems)
    if waiting := set(found.uncommitted) - {problem.path for problem in found.problems if problem.withheld}:
        yield f"\n{plural(len(waiting), 'hand edit')} not committed yet. `vault-memory commit` does it now."


def _problem_lines(problems: list[Problem]) -> Iterator[str]:
    """List the withheld files first. Name a file's fault once, and only a few files for each rule."""
    by_rule: dict[tuple[bool, str], dict[tuple[str, str], Problem]] = {}
    for problem in sorted(problems, key=lambda problem: not problem.withheld):
        alike = by_rule.setdefault((problem.withheld, problem.rule), {})
        alike.setdefault((problem.path, problem.message), problem)
    for (withheld, rule), alike in by_rule.items():
        for problem in list(alike.values())[:_LISTED]:
            yield click.style(printable(str(problem)), fg="red" if withheld else "yellow")
        if len(alike) > _LISTED:
            yield f"and {len(alike) - _LISTED:,} more ({rule}). `vault-memory status --json` lists them all."


def _project_lines(summaries: list[ProjectSummary]) -> list[str]:
    return terminal.table(
        [
            printable(project.name) + (" (current)" if project.current else ""),
            plural(project.entries, "entry", "entries"),
            terminal.dim(", ".join(project.remotes)),
        ]
        for project in summaries
    )
