"""/memory-skills: the full-screen manager in a terminal, menus over RPC, and words anywhere."""

from collections.abc import Iterator, Sequence

from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line, plural, printable
from vault_memory.hosts import launch
from vault_memory.hosts.pi import run_cli
from vault_memory.hosts.pi.conversation import PiConversation
from vault_memory.memory.skills import read, write
from vault_memory.store.format.skill_file import Skill

_SUBCOMMANDS = ("list", "search", "show", "move", "delete")
_SEARCH, _DELETE, _DONE = "Search", "Delete marked", "Done"
_MOVES = {"Move marked to global": "global", "Move marked to this project": "project"}
_RELOAD = "Saved. Run /reload to bring the /skill: commands up to date."
_MAX_FOUND = 50


def manage(chat: PiConversation, text: str) -> str:
    if text:
        words = run_cli.words(text) if text.split()[0] in _SUBCOMMANDS else ["search", "--", text]
        return run_cli.run(chat, "skills", *words) or "No skill was found."
    before = read.listed(chat.store)
    if not before:
        return "No skills yet. Ask your agent to save one."
    if not chat.has_dialogs:
        usage = "Also: /memory-skills QUERY, show ID, move ID... --to global|project, delete ID..."
        return f"{run_cli.run(chat, 'skills', 'list')}\n{usage}"
    if not chat.is_terminal:
        notes = list(_menus(chat))
    elif complaint := chat.channel.ask(
        "full_screen", command=[*launch.PYTHON, "-m", "vault_memory", "skills"]
    ):
        raise VaultError(complaint.strip())
    else:
        notes = []
    return "\n".join([*notes, "No skill changed." if read.listed(chat.store) == before else _RELOAD])


def _menus(chat: PiConversation) -> Iterator[str]:
    """Choosing a skill marks it. Give a line for each thing done."""
    query, marked = "", dict[str, Skill]()
    while True:
        shown = read.search(chat.store, query, None, _MAX_FOUND) if query else read.listed(chat.store)
        rows = {_row(skill, skill.path in marked): skill for skill in shown}
        title = f"Skills{f' that match {one_line(query, 40)}' if query else ''}: {len(marked)} marked"
        choice = chat.select(title, [*rows, _SEARCH, *([*_MOVES, _DELETE] if marked else []), _DONE])
        if choice is None or choice == _DONE:
            return
        if choice in rows:
            skill = rows[choice]
            if not marked.pop(skill.path, None):
                marked[skill.path] = skill
        elif choice == _SEARCH:
            query = (chat.input("Search skills (blank shows all)") or "").strip()
        elif choice in _MOVES or _may_delete(chat, list(marked.values())):
            yield from (_changed(chat, skill, _MOVES.get(choice)) for skill in marked.values())
            marked = {}


def _row(skill: Skill, is_marked: bool) -> str:
    return f"[{'x' if is_marked else ' '}] {printable(skill.id)}  {one_line(skill.description, 80)}"


def _may_delete(chat: PiConversation, skills: Sequence[Skill]) -> bool:
    return chat.confirm(f"Delete {plural(len(skills), 'skill')}?", printable(", ".join(s.id for s in skills)))


def _changed(chat: PiConversation, skill: Skill, scope: str | None) -> str:
    """Move a skill to `scope`, or with none delete it. One that is refused doesn't stop the others."""
    try:
        if scope:
            return printable(f"Moved to {write.move(chat.store, chat.caller, skill.path, scope).skill.id}.")
        return printable(f"Deleted {write.delete(chat.store, chat.caller, skill.path).skill.id}.")
    except VaultError as error:
        return printable(f"{skill.id}: {error}")
