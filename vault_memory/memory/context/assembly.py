"""Divides a budget among the parts of the context, and reports what did not fit.

Standing instructions get their room first, then the policy, then memories.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from vault_memory.base.errors import VaultError
from vault_memory.base.text import escape_fence_tags, plural
from vault_memory.config.settings import Config
from vault_memory.memory import standing
from vault_memory.memory.context import policies, selection
from vault_memory.memory.context.selection import Selection
from vault_memory.store import Store, projects
from vault_memory.store.caller import Caller
from vault_memory.store.format.standing_file import in_force
from vault_memory.store.read.catalog import Scope

_GAP = "\n\n"
_NOTICE_CHARS = 160  # kept free for the longest notice, once something has to be left out


@dataclass(frozen=True)
class Context:
    text: str = ""
    ids: tuple[str, ...] = ()  # of the memories in it
    left_out: dict[str, int] = field(default_factory=dict)  # "memories", "rules" and "policy", where not 0
    warnings: tuple[str, ...] = ()  # for the person, not the model


def build(store: Store, caller: Caller, *, prompt: str = "", budget: int | None = None) -> Context:
    """Return the policy or core memories, what `prompt` recalls, and then the standing instructions."""
    config = store.config
    limit = _smallest(config.context_char_limit, budget)
    rules, warnings = _rules(store, config)
    legacy = config.memory_mode == "legacy-inject"
    wordings = [] if legacy else policies.longest_first(config)

    def within(room: int) -> Context:
        given = in_force(rules)
        while len(_standing(given)) > room and given:
            given.pop()
        room -= len(_standing(given)) + len(_GAP) * bool(given)
        policy = next((wording for wording in wordings if len(wording) <= room), "")
        room -= len(policy) + len(_GAP) * bool(policy)
        if legacy:
            memories = _core(store, caller, config, room)
        else:
            memories = _relevant(store, caller, config, prompt, min(room, config.recall_char_limit))
        counts = {
            "memories": memories.left_out,
            "rules": len(rules) - len(given),
            "policy": int(policy not in wordings[:1] and bool(wordings)),
        }
        left_out = {part: count for part, count in counts.items() if count}
        notice = _left_out_notice(left_out, withheld=bool(warnings))
        text = _GAP.join(filter(None, (policy, memories.text, notice, _standing(given))))
        return Context(text, memories.ids, left_out, warnings)

    return _fitted(within, limit)


def recall(store: Store, caller: Caller, prompt: str, *, budget: int | None = None) -> Context:
    """Return the few memories that are relevant to one prompt. Only the `recall` mode has any."""
    config = store.config
    limit = _smallest(config.context_char_limit, config.recall_char_limit, budget)

    def within(room: int) -> Context:
        memories = _relevant(store, caller, config, prompt, room)
        left_out = {"memories": memories.left_out} if memories.left_out else {}
        return Context(
            _GAP.join(filter(None, (memories.text, _left_out_notice(left_out)))), memories.ids, left_out
        )

    return _fitted(within, limit)


def _smallest(*limits: int | None) -> int:
    return min(limit for limit in limits if limit is not None)


def _fitted(within: Callable[[int], Context], limit: int) -> Context:
    """Build again with less room if the notice does not fit. If it still does not, return no text."""
    for room in (limit, limit - _NOTICE_CHARS):
        built = within(room)
        if len(built.text) <= limit:
            return built
    return Context("", (), built.left_out, built.warnings)


def _rules(store: Store, config: Config) -> tuple[list[str], tuple[str, ...]]:
    try:
        return standing.read(store) if config.standing_instructions_enabled else [], ()
    except VaultError as error:
        return [], (f"No standing instructions are given. {error}",)


def _standing(rules: Sequence[str]) -> str:
    if not rules:
        return ""
    numbered = "".join(f"{number}. {escape_fence_tags(rule)}\n" for number, rule in enumerate(rules, start=1))
    preamble = "The user's own rules. Always follow them."
    return f"<standing-instructions>\n{preamble}\n{numbered}</standing-instructions>"


def _scope(store: Store, caller: Caller) -> Scope:
    project = projects.current(store, caller)
    return Scope(projects=(None, project.name) if project else (None,))


def _core(store: Store, caller: Caller, config: Config, room: int) -> Selection:
    scope = _scope(store, caller)
    return store.read(lambda view: selection.core(view, scope, config, room))


def _relevant(store: Store, caller: Caller, config: Config, prompt: str, room: int) -> Selection:
    if not (prompt and policies.recalls(config) and config.recall_max_entries):
        return Selection()
    scope = _scope(store, caller)
    return store.read(lambda view: selection.relevant(view, scope, prompt, config.recall_max_entries, room))


def _left_out_notice(left_out: dict[str, int], *, withheld: bool = False) -> str:
    parts = [
        "memories" in left_out
        and f"{plural(left_out['memories'], 'memory', 'memories')} (use memory_search)",
        "rules" in left_out and plural(left_out["rules"], "standing instruction"),
        withheld and f"{standing.FILE} (withheld; see `vault-memory status`)",
        "policy" in left_out and "the full memory policy",
    ]
    named = [part for part in parts if part]
    return f"Left out: {'; '.join(named)}." if named else ""
