"""/memory-skills: the full-screen manager in a terminal, menus over RPC, and subcommands anywhere."""

from collections.abc import Iterator

import click

from vault_memory.api import skills
from vault_memory.api.render import skills as render
from vault_memory.api.skills_manager import SkillsManager
from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line, plural, printable
from vault_memory.hosts import launch
from vault_memory.hosts.pi.commands.request import Request, command
from vault_memory.hosts.pi.dialog import PiDialog

_SEARCH, _DELETE, _DONE = "Search", "Delete marked", "Done"
_MOVES = {"Move marked to global": "global", "Move marked to this project": "project"}
_USAGE = "Also: /memory-skills QUERY, show ID, move ID... --to global|project, delete ID..."
_RELOAD = "Saved. Run /reload to bring the /skill: commands up to date."

_skill_ids = click.argument("skill_ids", metavar="ID...", nargs=-1, required=True)
_project = click.option("--project", metavar="NAME", help="Use this project.")
_global = click.option("--global", "global_only", is_flag=True, help="Only what belongs to no project.")


def manage(request: Request) -> str:
    conversation, client = request.conversation, request.client
    if request.text:
        commands = {"list": _list, "search": _search, "show": _show, "move": _move, "delete": _delete}
        if (word := request.text.split()[0]) in commands:
            return request.run(commands[word], word)
        return _report_list(request, skills.search(client, request.text))
    before = skills.list_skills(client)
    if not before.skills:
        return "No skills yet. Ask your agent to save one."
    if not conversation.has_dialogs:
        return "\n".join([*render.list_lines(before), _USAGE])
    lines: list[str] = []
    if not conversation.is_terminal:
        lines += _menus(SkillsManager(conversation.client), PiDialog(conversation))
    elif error := conversation.channel.ask(
        "full_screen", command=[*launch.PYTHON, "-m", "vault_memory", "skills"]
    ):
        raise VaultError(error.strip())
    return "\n".join([*lines, "No skill changed." if skills.list_skills(client) == before else _RELOAD])


def _menus(manager: SkillsManager, dialog: PiDialog) -> Iterator[str]:
    """Show the manager as a menu in which choosing a skill marks it. Yield a line for each change."""
    while True:
        rows = {_row(skill, skill.path in manager.marked): skill for skill in manager.shown}
        matching = f" that match {one_line(manager.query, 40)}" if manager.query else ""
        actions = [_SEARCH, *([*_MOVES, _DELETE] if manager.marked else []), _DONE]
        choice = dialog.choose(f"Skills{matching}: {len(manager.marked)} marked", [*rows, *actions])
        if choice is None or choice == _DONE:
            return
        if choice in rows:
            manager.toggle(rows[choice])
        elif choice == _SEARCH:
            manager.search(dialog.input("Search skills (blank shows all)") or "")
        elif choice in _MOVES or _confirm_deletion(dialog, manager.selected):
            for skill, outcome in manager.move(_MOVES[choice]) if choice in _MOVES else manager.delete():
                yield printable(
                    f"{skill.id}: {outcome}" if isinstance(outcome, VaultError) else outcome.message
                )
            manager.marked.clear()


def _row(skill: skills.Skill, is_marked: bool) -> str:
    return f"[{'x' if is_marked else ' '}] {printable(skill.id)}  {one_line(skill.description, 80)}"


def _confirm_deletion(dialog: PiDialog, selected: list[skills.Skill]) -> bool:
    ids = printable(", ".join(skill.id for skill in selected))
    return dialog.confirm(f"Delete {plural(len(selected), 'skill')}?", ids)


@command()
@_project
@_global
def _list(request: Request, project: str | None, global_only: bool) -> str:
    return _report_list(request, skills.list_skills(request.client, project=project, global_only=global_only))


@command(free_text=True)
@click.argument("query", nargs=-1, required=True)
@_project
@_global
@click.option("--limit", type=click.IntRange(min=1), default=skills.SEARCH_LIMIT, help="The most to show.")
def _search(
    request: Request, query: tuple[str, ...], project: str | None, global_only: bool, limit: int
) -> str:
    found = skills.search(
        request.client, " ".join(query), project=project, global_only=global_only, limit=limit
    )
    return _report_list(request, found)


@command()
@click.argument("skill_id", metavar="ID")
def _show(request: Request, skill_id: str) -> str:
    details = skills.show(request.client, skill_id)
    return request.report(details, render.details_lines(details))


@command()
@_skill_ids
@click.option("--to", "scope", type=click.Choice(skills.SCOPES), help="The scope to move to.")
@_project
def _move(request: Request, skill_ids: tuple[str, ...], scope: str | None, project: str | None) -> str:
    batch = skills.move_all(request.client, skill_ids, scope, project)
    return request.report(batch, render.batch_lines(batch))


@command()
@_skill_ids
def _delete(request: Request, skill_ids: tuple[str, ...]) -> str:
    batch = skills.delete_all(request.client, skill_ids)
    return request.report(batch, render.batch_lines(batch))


def _report_list(request: Request, found: skills.SkillList) -> str:
    return request.report(found, render.list_lines(found) or ["No skill was found."])
