"""The skill_manage tool, and skills as it and `--json` report them."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.api import size_limit
from vault_memory.api.client import Client
from vault_memory.api.serialize import Json, with_warnings
from vault_memory.api.tools.definition import (
    Arguments,
    Tool,
    number,
    one_of,
    text,
    texts,
)
from vault_memory.base.dates import day
from vault_memory.base.errors import VaultError
from vault_memory.base.text import fenced, one_line
from vault_memory.memory.entries import validation
from vault_memory.memory.skills import read
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.skill_file import FILE, Skill

if TYPE_CHECKING:
    from vault_memory.memory.skills.write import Saved

_ACTIONS = ("create", "view", "patch", "update", "edit", "delete")
_DONE = {
    "create": "Created",
    "patch": "Patched",
    "update": "Updated",
    "delete": "Deleted",
    "move": "Moved to",
}
_MAX_HITS = 10
_FILES_SHOWN = 50
_LINE_CHARS = 3_000


def listing(skills: Sequence[Skill], offset: int = 0) -> Json:
    """Report skills. Those that `output` has no room for are still in `skills`."""
    skills = skills[offset:]
    result: Json = {"success": True, "count": len(skills), "skills": [_described(s) for s in skills]}
    if not skills:
        return result | {"message": "No skills found."}
    lines = list(size_limit.fitting(f"{s.id}: {one_line(s.description, 300)}" for s in skills))
    if len(lines) < len(skills):
        end = offset + len(lines)
        result |= {"next_offset": end, "message": f"Cut to fit 50 KB. For more, pass offset {end}."}
    return result | {"output": fenced("\n".join(lines))}


def viewed(
    skill: Skill, companions: Sequence[str], vault: Path, offset: int = 0, room: int = size_limit.OUTPUT_BYTES
) -> Json:
    """Report one skill. `output` holds its body, or one page of a very long one."""
    lines = [f"{skill.id} (version {skill.version}, updated {day(skill.updated)})", skill.description]
    if companions:
        lines.append(f"Files in {vault / skill.folder}: {', '.join(companions[:_FILES_SHOWN])}")
    head = "\n".join(one_line(line, _LINE_CHARS) for line in lines)
    part, following = size_limit.page(skill.body, offset, max(room - size_limit.size(head), room // 4))
    return {
        "success": True,
        **_described(skill),
        "body": skill.body,
        "files": list(companions),
        "output": fenced(f"{head}\n\n{part}"),
        **size_limit.page_fields(offset, following, len(skill.body)),
    }


def written(action: str, saved: "Saved") -> Json:
    skill = saved.skill
    message = (
        f"{_DONE[action]} {skill.id}." if saved.commit else f"{skill.id} is already so; nothing changed."
    )
    result = {"success": True, "message": message, "id": skill.id, **_identified(skill)}
    return with_warnings(result | {"version": skill.version, "commit": saved.commit}, saved.warnings)


def _identified(skill: Skill) -> Json:
    scope = "project" if skill.project else "global"
    return {"skillId": skill.id, "scope": scope, "path": skill.path, "fileName": FILE}


def _described(skill: Skill) -> Json:
    return _identified(skill) | {
        "projectName": skill.project,
        "name": skill.name,
        "displayName": skill.title,
        "description": skill.description,
        "version": skill.version,
        "created": day(skill.created),
        "updated": day(skill.updated),
    }


def _manage(client: Client, arguments: Arguments) -> Json:
    store, caller = client.store, client.caller
    action = validation.choice(arguments["action"], "action", _ACTIONS).replace("edit", "update")
    if action == "view":
        name = arguments.get("skill_id") or arguments.get("name")
        return _view(store, caller, name, arguments.get("query"), max(0, arguments.get("offset", 0)))
    return written(action, _write(store, caller, action, arguments))


def _view(store: Store, caller: Caller, name: str | None, query: str | None, offset: int) -> Json:
    if name:
        return viewed(*read.get(store, caller, name), store.vault.root, offset, size_limit.page_bytes(caller))
    scopes = read.scopes_of(store, caller)
    found = read.search(store, query, scopes, _MAX_HITS) if query else read.listed(store, scopes)
    return listing(found, offset)


def _write(store: Store, caller: Caller, action: str, given: Arguments) -> "Saved":
    from vault_memory.memory.skills import write
    from vault_memory.memory.skills.sections import Body

    def needed(name: str) -> str:
        if name not in given:
            raise VaultError(f"The action {action} needs the parameter {name}.")
        return str(given[name])

    body = Body(**{part.name: given[part.name] for part in fields(Body) if part.name in given})
    match action:
        case "create":
            return write.create(store, caller, needed("name"), needed("description"), needed("scope"), body)
        case "patch":
            return write.patch(store, caller, needed("skill_id"), needed("section"), body)
        case "update":
            return write.update(store, caller, needed("skill_id"), given.get("description"), body)
        case _:
            return write.delete(store, caller, needed("skill_id"))


MANAGE = Tool(
    name="skill_manage",
    description=(
        "Keep reusable procedures as skills. Create one after working out steps that will be needed again; "
        "patch it when a step proves wrong. A body is content, or else when_to_use, procedure_steps, "
        "verification_steps and optional pitfalls."
    ),
    parameters={
        "action": one_of(
            _ACTIONS,
            "create: name, description, scope, body. view: skill_id, or query, or neither to list. "
            "patch: skill_id, section, and content or that section's field. "
            "update (or edit): skill_id, description and/or whole body. delete: skill_id",
        ),
        "skill_id": text("global:SLUG or project:NAME:SLUG"),
        "query": text("Words to search skills for"),
        "offset": number("For view: where to go on, as the last result said"),
        "name": text("A telling name, such as cut-release"),
        "description": text("What it does and when to use it"),
        "scope": one_of(("global", "project"), "project if it depends on this repository"),
        "section": text("The heading to replace or append, such as Pitfalls"),
        "content": text("Markdown, without front matter"),
        "when_to_use": text(),
        "procedure_steps": texts(),
        "pitfalls": texts(),
        "verification_steps": texts(),
    },
    required=("action",),
    run=_manage,
)
