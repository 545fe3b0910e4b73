"""The four memory tools. Writing is imported on first use, to keep a search quick to start."""

from vault_memory.caller import Caller
from vault_memory.entry import CATEGORIES, TARGETS, TIERS
from vault_memory.memories import reading
from vault_memory.memories.matching import Which
from vault_memory.store import Store
from vault_memory.tools import memory_results
from vault_memory.tools.definition import Arguments, Result, Tool, number, one_of, text, texts

_MOST_HITS = 20
_WHICH = {
    "id": text("The entry's id, in place of target and old_text"),
    "target": one_of(TARGETS),
    "old_text": text("Text found in just that entry, case-sensitive"),
}


def _add(store: Store, caller: Caller, arguments: Arguments) -> Result:
    from vault_memory.memories import writing

    return memory_results.added(writing.add(store, caller, **arguments), store.config)


def _replace(store: Store, caller: Caller, arguments: Arguments) -> Result:
    from vault_memory.memories import writing

    content = arguments.pop("content")
    return memory_results.replaced(writing.replace_text(store, caller, Which(**arguments), content))


def _remove(store: Store, caller: Caller, arguments: Arguments) -> Result:
    from vault_memory.memories import writing

    return memory_results.removed(writing.remove(store, caller, Which(**arguments)))


def _search(store: Store, caller: Caller, arguments: Arguments) -> Result:
    query = arguments.pop("query")
    limit = max(1, min(arguments.pop("limit", 10), _MOST_HITS))
    within = reading.scope(store, global_only=arguments.get("project", "") is None, **arguments)
    return memory_results.found(reading.search(store, query, within, limit), query)


ADD = Tool(
    name="memory_add",
    description=(
        "Save one lasting, self-contained fact for future conversations. Never save secrets or task "
        "progress. If the result lists a similar entry that is now out of date, replace or remove it."
    ),
    parameters={
        "target": one_of(
            TARGETS,
            "user: who the user is and what they prefer. memory: true in every project. "
            "project: true of this project. failure: a mistake, correction or lesson",
        ),
        "content": text(),
        "category": one_of(CATEGORIES, "Mainly for target failure"),
        "failure_reason": text("Why it failed"),
        "tags": texts(),
        "tier": one_of(TIERS, "core (default) is small and may be put in prompts; extended is unlimited"),
    },
    required=("target", "content"),
    run=_add,
)

REPLACE = Tool(
    name="memory_replace",
    description="Replace the whole text of one memory that is wrong or out of date.",
    parameters=_WHICH | {"content": text("The complete new text, not just the changed part")},
    required=("content",),
    run=_replace,
)

REMOVE = Tool(
    name="memory_remove",
    description="Delete one memory that no longer holds, or that the user wants forgotten.",
    parameters=_WHICH,
    run=_remove,
)

SEARCH = Tool(
    name="memory_search",
    description=(
        "Search saved facts, preferences and lessons, best match first. "
        "Use it before asking the user something that they may have said before."
    ),
    parameters={
        "query": text('A question or key words. "Quoted phrases", AND, OR and NOT work'),
        "project": {"type": ["string", "null"], "description": "Omit for everything; null for global only"},
        "target": one_of(TARGETS),
        "category": one_of(CATEGORIES),
        "limit": number(f"Default 10, at most {_MOST_HITS}"),
    },
    required=("query",),
    read_only=True,
    run=_search,
)
