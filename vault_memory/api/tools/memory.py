"""The four memory tools. Writing is imported on first use, to keep a search quick to start."""

from vault_memory.api.tools import memory_results, size_limit
from vault_memory.api.tools.definition import Arguments, Result, Tool, flag, number, one_of, text, texts
from vault_memory.base.errors import VaultError
from vault_memory.memory.entries import read, validation
from vault_memory.memory.entries.lookup import EntrySelector
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import CATEGORIES, TARGETS, TIERS
from vault_memory.store.read.catalog import EVERYTHING, Scope

_MAX_HITS = 20
_MAX_OFFSET = 10**9
_SCOPES = ("all", "current", "global")
_WHICH = {
    "id": text("The entry's id, in place of target and old_text"),
    "target": one_of(TARGETS),
    "old_text": text("Text found in just that entry, case-sensitive"),
}


def _add(store: Store, caller: Caller, arguments: Arguments) -> Result:
    from vault_memory.memory.entries import write

    return memory_results.added(write.add(store, caller, **arguments), store.config)


def _replace(store: Store, caller: Caller, arguments: Arguments) -> Result:
    from vault_memory.memory.entries import write

    content, new_text = arguments.pop("content", None), arguments.pop("new_text", None)
    deliberate = arguments.pop("whole", False)
    which = EntrySelector(**arguments)
    if content and new_text and new_text.strip():
        raise VaultError("Give content to replace the whole entry, or new_text for one part, not both.")
    if content:
        written = write.replace_text(store, caller, which, content, deliberate=deliberate)
    elif new_text is not None:
        written = write.replace_passage(store, caller, which, new_text)
    else:
        raise VaultError(
            "memory_replace needs the parameter content, or else new_text. It is blank or absent."
        )
    return memory_results.replaced(written, store.config)


def _remove(store: Store, caller: Caller, arguments: Arguments) -> Result:
    from vault_memory.memory.entries import write

    return memory_results.removed(write.remove(store, caller, EntrySelector(**arguments)))


def _search(store: Store, caller: Caller, arguments: Arguments) -> Result:
    query, offset = arguments.get("query", ""), max(0, min(arguments.get("offset", 0), _MAX_OFFSET))
    if name := arguments.get("id"):
        return _read(store, caller, name, offset)
    listing = query.strip() in ("", "*")
    limit = max(1, min(arguments.get("limit", _MAX_HITS if listing else 10), _MAX_HITS))
    within = _scope(store, caller, arguments)
    if listing:
        return memory_results.listed(read.page(store, caller, within, limit, offset), offset)
    found = read.search(store, caller, query, within, limit, offset)
    if not found.hits and store.read(lambda view: view.catalog.named(query.strip())) and within == EVERYTHING:
        return _read(store, caller, query.strip(), offset)  # an id that was given as the query
    return memory_results.found(found, query, offset)


def _read(store: Store, caller: Caller, name: str, offset: int) -> Result:
    entry = read.get(store, name)
    project = entry.project and read.current_project(store, caller)
    return memory_results.read(entry, project, offset, size_limit.page_bytes(caller))


def _scope(store: Store, caller: Caller, arguments: Arguments) -> Scope:
    by_project = "global" if arguments.get("project", "") is None else "all"
    breadth = validation.choice(arguments.get("scope", by_project), "scope", _SCOPES)
    return read.scope(
        store,
        target=arguments.get("target"),
        project=arguments.get("project"),
        category=arguments.get("category"),
        global_only=breadth == "global",
        current_of=caller if breadth == "current" else None,
    )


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
    description=(
        "Correct one memory that is wrong or out of date. Send old_text and new_text to change one part "
        "and keep the rest, or content to replace all of it."
    ),
    parameters=_WHICH
    | {
        "content": text("The complete new text, never just the changed part or an excerpt"),
        "new_text": text("Takes the place of exactly old_text. Empty deletes that part"),
        "whole": flag("True if content is meant to drop the rest of a long note"),
    },
    may_be_blank=("new_text",),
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
        "Search, list or read saved facts, preferences and lessons. "
        "Use it before asking the user something that they may have said before. "
        "The best match in this project or global memory comes first, and a long note is shown as an excerpt."
    ),
    parameters={
        "query": text(
            'A question or key words. "Quoted phrases", AND, OR and NOT work. '
            "Empty or * lists memories, the user's profile first"
        ),
        "id": text("Read this one entry whole. A title or [[wikilink]] works too"),
        "scope": one_of(_SCOPES, "all (default); current: only this project and global memory"),
        "project": text("Only this project"),
        "target": one_of(TARGETS),
        "category": one_of(CATEGORIES),
        "limit": number(f"Default 10, at most {_MAX_HITS}"),
        "offset": number("Where to go on, as the last result said"),
    },
    nullable=("project",),
    read_only=True,
    run=_search,
)
