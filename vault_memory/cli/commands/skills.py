"""Commands that list, show and change skills."""

import shutil
import sys
from collections.abc import Callable, Iterable

import click

from vault_memory.api.render.table import table
from vault_memory.api.serialize import response
from vault_memory.api.tools import skills as results
from vault_memory.base.errors import VaultError
from vault_memory.base.text import printable
from vault_memory.cli import options, terminal
from vault_memory.cli.app import App, Result, command, command_group, text_argument
from vault_memory.memory.skills import read, write
from vault_memory.memory.skills.sections import Body
from vault_memory.store import projects
from vault_memory.store.format.skill_file import Skill

_skill_id = click.argument("skill_id", metavar="ID")
_skill_ids = click.argument("skill_ids", metavar="ID...", nargs=-1, required=True)


@command_group(
    "skills",
    examples=[
        "vault-memory skills",
        "vault-memory skills search release",
        "vault-memory skills move project:api:cut-release --to global",
    ],
)
def skills(app: App) -> None:
    """Browse and manage saved procedures.

    On a terminal this opens the manager; elsewhere it lists the skills.
    An ID is global:NAME, project:PROJECT:NAME, or just the NAME of a skill that applies here.
    """
    if app.json or not (terminal.is_interactive() and sys.stdin.isatty()):
        _report_list(app, read.listed(app.store))
        return
    from vault_memory.cli.commands.skills_screen import manage

    manage(app.store, app.caller())


@command("list", group=skills, examples=["vault-memory skills list --global"])
@options.project_filter
@options.global_filter
def list_skills(app: App, project: str | None, global_only: bool) -> None:
    """List the skills of every scope."""
    _report_list(app, read.listed(app.store, _scopes(app, project, global_only)))


@command(group=skills, free_text=True, examples=["vault-memory skills search how do we cut a release?"])
@click.argument("query", nargs=-1, required=True)
@options.project_filter
@options.global_filter
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most to show.")
def search(app: App, query: tuple[str, ...], project: str | None, global_only: bool, limit: int) -> None:
    """Find skills, best match first."""
    _report_list(app, read.search(app.store, " ".join(query), _scopes(app, project, global_only), limit))


@command(group=skills, examples=["vault-memory skills show global:cut-release"])
@_skill_id
def show(app: App, skill_id: str) -> None:
    """Print one skill."""
    skill, companions = read.get(app.store, app.caller(), skill_id)
    lines = [
        click.style(printable(skill.id), fg="cyan")
        + terminal.dim(f"  version {skill.version} · {printable(skill.path)}"),
        printable(skill.description),
        *([terminal.dim(printable(f"With {', '.join(companions)}"))] if companions else []),
        "",
        printable(skill.body),
    ]
    app.report(results.viewed(skill, companions, app.store.vault.root), lines)


@command(
    group=skills,
    free_text=True,
    examples=['vault-memory skills create cut-release - --description "Tag and publish" < steps.md'],
)
@click.argument("name")
@click.argument("body")
@click.option("--description", required=True, metavar="TEXT", help="What it does and when to use it.")
@click.option("--scope", type=click.Choice(write.SCOPES), help="Where it applies.  [default: global]")
@options.project_override
def create(app: App, name: str, body: str, description: str, scope: str | None, project: str | None) -> None:
    """Save a new skill. BODY is Markdown, or - for standard input."""
    content, scope = Body(content=text_argument(body)), _scope(scope, project) or "global"
    _report(app, "create", write.create(app.store, app.caller(project), name, description, scope, content))


@command(
    group=skills,
    free_text=True,
    examples=['vault-memory skills patch cut-release Pitfalls "- Never tag on a Friday"'],
)
@_skill_id
@click.argument("section")
@click.argument("text")
def patch(app: App, skill_id: str, section: str, text: str) -> None:
    """Replace or append one section. TEXT may be - for standard input."""
    content = Body(content=text_argument(text))
    _report(app, "patch", write.patch(app.store, app.caller(), skill_id, section, content))


@command(group=skills, free_text=True, examples=["vault-memory skills update cut-release - < steps.md"])
@_skill_id
@click.argument("body", default="")
@click.option("--description", metavar="TEXT", help="What it does and when to use it.")
def update(app: App, skill_id: str, body: str, description: str | None) -> None:
    """Replace the body, the description or both."""
    content = Body(content=text_argument(body))
    _report(app, "update", write.update(app.store, app.caller(), skill_id, description, content))


@command(
    group=skills,
    examples=[
        "vault-memory skills move cut-release --to global",
        "vault-memory skills move global:cut-release --project api",
    ],
)
@_skill_ids
@click.option("--to", "scope", type=click.Choice(write.SCOPES), help="The scope to move to.")
@options.project_override
def move(app: App, skill_ids: tuple[str, ...], scope: str | None, project: str | None) -> None:
    """Move skills, with their files, to another scope."""
    if not (destination := _scope(scope, project)):
        raise click.UsageError("Say where to: --to global, --to project or --project NAME.")
    here, there = app.caller(), app.caller(project)

    def one(name: str) -> write.Saved:
        skill, _ = read.get(app.store, here, name)
        return write.move(app.store, there, skill.path, destination)

    _report_each(app, "move", skill_ids, one)


@command(group=skills, examples=["vault-memory skills delete global:cut-release"])
@_skill_ids
def delete(app: App, skill_ids: tuple[str, ...]) -> None:
    """Delete skills, with their files. Git history keeps them."""
    _report_each(app, "delete", skill_ids, lambda name: write.delete(app.store, app.caller(), name))


def _scope(scope: str | None, project: str | None) -> str | None:
    if project and scope == "global":
        raise click.UsageError("--project cannot go with the global scope.")
    return "project" if project else scope


def _scopes(app: App, project: str | None, global_only: bool) -> read.Scopes:
    if project and global_only:
        raise click.UsageError("--project cannot go with --global.")
    return (projects.named(app.store, project).name,) if project else (None,) if global_only else None


def _report(app: App, action: str, saved: write.Saved) -> None:
    result = results.written(action, saved)
    app.report(result, [printable(result["message"])])


def _report_each(app: App, action: str, names: Iterable[str], change: Callable[[str], write.Saved]) -> None:
    """One refusal does not stop the rest."""
    outcomes: list[Result] = []
    for name in dict.fromkeys(names):
        try:
            outcomes.append(results.written(action, change(name)))
        except VaultError as error:
            outcomes.append(response(error))
    result: Result = {
        "results": outcomes,
        "warnings": [w for one in outcomes for w in one.get("warnings", ())],
    }
    if failed := [one for one in outcomes if not one["success"]]:
        result |= failed[0] | {"error": "\n".join(one["error"] for one in failed)}
    app.report(result, [printable(one["message"]) for one in outcomes if one["success"]])


def _report_list(app: App, found: list[Skill]) -> None:
    result = results.listing(found)
    if not terminal.is_interactive():
        app.report(result, (f"{printable(skill.id)}\t{printable(skill.description)}" for skill in found))
        return
    room = max(20, shutil.get_terminal_size().columns - max((len(s.id) for s in found), default=0) - 2)
    rows = ([click.style(printable(s.id), fg="cyan"), terminal.clipped(s.description, room)] for s in found)
    app.report(result, table(rows) or [result["message"]])
