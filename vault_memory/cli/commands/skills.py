"""Commands that list, show and change skills."""

import shutil

import click

from vault_memory.api import skills as api
from vault_memory.api.render import skills as render
from vault_memory.api.render.table import table
from vault_memory.base.text import printable
from vault_memory.cli import options, terminal
from vault_memory.cli.app import App, command, command_group, text_argument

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
    if app.dialog:
        from vault_memory.cli.commands.skills_screen import SkillsScreen  # 115 ms, for prompt_toolkit

        SkillsScreen(app.client()).run()
    else:
        _report_list(app, api.list_skills(app.client()))


@command("list", group=skills, examples=["vault-memory skills list --global"])
@options.project_filter
@options.global_filter
def list_skills(app: App, project: str | None, global_only: bool) -> None:
    """List the skills of every scope."""
    _report_list(app, api.list_skills(app.client(), project=project, global_only=global_only))


@command(group=skills, free_text=True, examples=["vault-memory skills search how do we cut a release?"])
@click.argument("query", nargs=-1, required=True)
@options.project_filter
@options.global_filter
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=api.SEARCH_LIMIT,
    show_default=True,
    help="The most to show.",
)
def search(app: App, query: tuple[str, ...], project: str | None, global_only: bool, limit: int) -> None:
    """Find skills, best match first."""
    found = api.search(app.client(), " ".join(query), project=project, global_only=global_only, limit=limit)
    _report_list(app, found)


@command(group=skills, examples=["vault-memory skills show global:cut-release"])
@_skill_id
def show(app: App, skill_id: str) -> None:
    """Print one skill."""
    details = api.show(app.client(), skill_id)
    app.report(details, render.details_lines(details))


@command(
    group=skills,
    free_text=True,
    examples=['vault-memory skills create cut-release - --description "Tag and publish" < steps.md'],
)
@click.argument("name")
@click.argument("body")
@click.option("--description", required=True, metavar="TEXT", help="What it does and when to use it.")
@click.option("--scope", type=click.Choice(api.SCOPES), help="Where it applies.  [default: global]")
@options.project_override
def create(app: App, name: str, body: str, description: str, scope: str | None, project: str | None) -> None:
    """Save a new skill. BODY is Markdown, or - for standard input."""
    content, scope = api.Body(content=text_argument(body)), api.destination_scope(scope, project) or "global"
    _report(app, api.create(app.client(project), name, description, scope, content))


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
    _report(app, api.patch(app.client(), skill_id, section, api.Body(content=text_argument(text))))


@command(group=skills, free_text=True, examples=["vault-memory skills update cut-release - < steps.md"])
@_skill_id
@click.argument("body", default="")
@click.option("--description", metavar="TEXT", help="What it does and when to use it.")
def update(app: App, skill_id: str, body: str, description: str | None) -> None:
    """Replace the body, the description or both."""
    _report(app, api.update(app.client(), skill_id, description, api.Body(content=text_argument(body))))


@command(
    group=skills,
    examples=[
        "vault-memory skills move cut-release --to global",
        "vault-memory skills move global:cut-release --project api",
    ],
)
@_skill_ids
@click.option("--to", "scope", type=click.Choice(api.SCOPES), help="The scope to move to.")
@options.project_override
def move(app: App, skill_ids: tuple[str, ...], scope: str | None, project: str | None) -> None:
    """Move skills, with their files, to another scope."""
    batch = api.move_all(app.client(), skill_ids, scope, project)
    app.report(batch, render.batch_lines(batch))


@command(group=skills, examples=["vault-memory skills delete global:cut-release"])
@_skill_ids
def delete(app: App, skill_ids: tuple[str, ...]) -> None:
    """Delete skills, with their files. Git history keeps them."""
    batch = api.delete_all(app.client(), skill_ids)
    app.report(batch, render.batch_lines(batch))


def _report(app: App, change: api.SkillChange) -> None:
    app.report(change, [printable(change.message)])


def _report_list(app: App, found: api.SkillList) -> None:
    if not terminal.is_interactive():
        app.report(found, render.list_lines(found))
        return
    id_width = max((len(skill.id) for skill in found.skills), default=0)
    room = max(20, shutil.get_terminal_size().columns - id_width - 2)
    rows = (
        [click.style(printable(s.id), fg="cyan"), terminal.clipped(s.description, room)] for s in found.skills
    )
    app.report(found, table(rows) or [api.NONE_FOUND])
