"""What a hook gives the model and tells the user, within the host's limit."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from vault_memory.base.errors import VaultError, explaining_os_errors
from vault_memory.base.paths import Home
from vault_memory.base.text import fenced, one_line, plural
from vault_memory.conversations.transcripts import noise
from vault_memory.hosts import profiles
from vault_memory.hosts.hook.event import HookEvent
from vault_memory.hosts.profiles import HostProfile
from vault_memory.learning import usage
from vault_memory.memory import context
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.skill_file import Skill

T = TypeVar("T")

_SKILL_CHARS = 2500
_DESCRIPTION_CHARS = 200


def build(event: HookEvent, home: Home) -> dict[str, object]:
    store, dialect = Store(home), profiles.profile_for(event.host)
    caller = Caller(actor=event.host, cwd=event.cwd, session=event.session)
    if event.name == "SessionStart":
        with explaining_os_errors():
            return _at_start(event, store, caller, dialect)
    with usage.noting_errors(home, "recall"):  # the user was warned at the start, and once is enough
        prompt = noise.spoken(event.prompt)
        if text := _fitted(dialect, lambda budget: context.recall(store, caller, prompt, budget=budget).text):
            return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
    return {}


def _at_start(event: HookEvent, store: Store, caller: Caller, dialect: HostProfile) -> dict[str, object]:
    from vault_memory.hosts.install import skill_links
    from vault_memory.learning import proposals

    config = store.config
    notices = dict.fromkeys(config.warnings[:1])

    def unless_broken(step: Callable[[], T]) -> T | None:
        """A full or read-only disk, or a damaged repository, is no reason to go without the context."""
        try:
            with explaining_os_errors():
                return step()
        except VaultError as error:
            notices[str(error)] = None
            return None

    unless_broken(store.prepare)
    unless_broken(lambda: skill_links.renew(store))
    unlinked = unless_broken(lambda: skill_links.unlinked(store, caller, dialect)) or []

    def within(budget: int) -> str:
        budget = min(budget, config.context_char_limit)
        skills = _skill_list(unlinked, min(_SKILL_CHARS, budget // 4))
        built = context.session_start(store, caller, budget=budget - len(skills))
        notices.update(dict.fromkeys(built.warnings))
        return (skills + built.text).strip()

    output = {"hookEventName": event.name, "additionalContext": _fitted(dialect, within)}
    answer: dict[str, object] = {"hookSpecificOutput": output | dialect.start_options}
    waiting = unless_broken(lambda: proposals.announcement(store))
    if not event.is_after_compaction and (said := [*notices, *filter(None, [waiting])]):
        answer["systemMessage"] = f"vault-memory: {' '.join(map(usage.presentable, said))}"
    return answer


def _fitted(dialect: HostProfile, within: Callable[[int], str]) -> str:
    """Budgets count characters, but one character may count for up to four with the host."""
    budget = dialect.most
    while (size := dialect.size(text := within(budget))) > dialect.most:
        budget = len(text) * dialect.most // size
    return text


def _skill_list(skills: Sequence[Skill], room: int) -> str:
    """Name as many skills as fit. Empty, or a paragraph that ends in a blank line."""
    text, lines = "", ["Saved skills. When one fits the task, read it with skill_manage (action view):"]
    for skill in skills:
        lines.append(f"- {skill.id}: {one_line(skill.description, _DESCRIPTION_CHARS)}")
        rest = len(skills) + 1 - len(lines)
        more = [f"skill_manage lists {plural(rest, 'more skill')}."] if rest else []
        if len(longer := fenced("\n".join([*lines, *more])) + "\n\n") > room:
            break
        text = longer
    return text
