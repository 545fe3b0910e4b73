"""The results of the operations on entries, and their JSON."""

from dataclasses import dataclass

from vault_memory.api import size_limit
from vault_memory.api.render import entries as render
from vault_memory.api.serialize import Json, to_json, with_warnings
from vault_memory.base.text import escape_fence_tags, fenced, plural
from vault_memory.memory.entries import excerpt
from vault_memory.memory.entries.read import Page, SearchResults, is_elsewhere
from vault_memory.memory.entries.results import Written
from vault_memory.store.format.entry import Entry

_NO_MEMORIES = "There are no memories yet. Add one first."
_EMPTY_VAULT = {"success": False, "error": _NO_MEMORIES, "message": _NO_MEMORIES}
_MOVED_SHOWN = 20


@dataclass(frozen=True)
class EntryChange:
    """An add, a replace or a remove."""

    written: Written
    message: str
    removed: bool = False
    evicts: bool = False  # under fifo-evict, the entries that moved are also reported as evicted


@dataclass(frozen=True)
class EntrySearch:
    results: SearchResults
    query: str
    offset: int


@dataclass(frozen=True)
class EntryList:
    count: int
    entries: list[Entry]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class ListPage:
    """The part of a list of entries that starts at `offset`."""

    page: Page
    offset: int


@dataclass(frozen=True)
class TextPage:
    """One entry for a model to read: all of its text, or `max_bytes` of it from `offset` on."""

    entry: Entry
    current_project: str | None
    offset: int
    max_bytes: int


@to_json.register
def _change(change: EntryChange) -> Json:
    written, entry = change.written, change.written.entry
    result: Json = {
        "message": change.message,
        "id": entry.id,
        "path": entry.path,
        "commit": written.commit,
        "target": entry.target,
        "project": entry.project,
        "usage": str(written.usage),
        "entry_count": written.usage.entries,
    }
    if not change.removed:
        result["similar"] = [
            _brief(similar.entry, escape_fence_tags(str(excerpt.opening(similar.entry.text))))
            | {"relation": similar.relation}
            for similar in written.similar
        ]
        texts = list(excerpt.previews(written.moved[:_MOVED_SHOWN]))
        result |= {"moved": list(map(_brief, written.moved, texts)), "moved_count": len(written.moved)}
        if written.moved and change.evicts:
            result |= {"evicted_entries": texts, "evicted_count": len(written.moved)}
    return with_warnings(result, written.warnings)


@to_json.register
def _search(search: EntrySearch) -> Json:
    """Return every hit in `hits`, and as many as fit in `output`."""
    found = search.results
    result: Json = {
        "count": len(found.hits),
        "hits": [_hit(hit.entry, found.project, hit.score) for hit in found.hits],
    }
    if found.vault_is_empty and not found.skills:
        result |= _EMPTY_VAULT
    elif found.hits or found.skills:
        entries = [hit.entry for hit in found.hits]
        parts = list(size_limit.fitting(render.hit(entry, search.query, found.project) for entry in entries))
        notes = render.excerpt_notes(entries)
        if len(parts) < len(entries):
            result["next_offset"] = search.offset + len(parts)
            notes.append(f"Cut to {len(parts)} hits to fit. For more, pass offset {result['next_offset']}.")
        if found.skills:
            result["skills"] = [{"skillId": s.id, "description": s.description} for s in found.skills]
            parts.append(f"Related skills, for skill_manage view: {', '.join(s.id for s in found.skills)}")
        result |= {"output": fenced("\n\n".join(parts))} | ({"message": " ".join(notes)} if notes else {})
    elif search.offset:
        result["message"] = "There are no more matches. Leave out offset for the best ones."
    else:
        result["message"] = "No memory matches. Try other words or fewer filters, or list with the query *."
    return with_warnings(result, found.warnings)


@to_json.register
def _list_page(listing: ListPage) -> Json:
    page, offset = listing.page, listing.offset
    parts = list(size_limit.fitting(render.listed(entry, page.project) for entry in page.entries))
    shown, end = page.entries[: len(parts)], offset + len(parts)
    result: Json = {
        "count": len(shown),
        "total": page.total,
        "hits": [_hit(entry, page.project) for entry in shown],
    }
    if page.vault_is_empty:
        result |= _EMPTY_VAULT
    elif not page.total:
        result["message"] = "No memory passes those filters."
    elif not shown:
        result["message"] = f"offset is past the end: the list has {plural(page.total, 'entry', 'entries')}."
    else:
        notes = [f"Entries {offset + 1} to {end} of {page.total}."]
        if end < page.total:
            result["next_offset"] = end
            notes.append(f"For more, pass offset {end}.")
        notes += render.excerpt_notes(shown)
        result |= {"output": fenced("\n\n".join(parts)), "message": " ".join(notes)}
    return with_warnings(result, page.warnings)


@to_json.register
def _text_page(page: TextPage) -> Json:
    entry = page.entry
    head, foot = render.frame(entry, page.current_project)
    room = max(page.max_bytes - size_limit.size(head + foot), page.max_bytes // 4)
    part, next_offset = size_limit.page(entry.text, page.offset, room)
    return {
        "count": 1,
        "hits": [_hit(entry, page.current_project)],
        "output": fenced(f"{head.rstrip()}\n{part}\n{foot}"),
        **size_limit.page_fields(page.offset, next_offset, len(entry.text)),
    }


def _brief(entry: Entry, text: str) -> Json:
    return {"id": entry.id, "path": entry.path, "target": entry.target, "text": text}


def _hit(entry: Entry, current_project: str | None, score: float = 0) -> Json:
    elsewhere = {"other_project": True} if is_elsewhere(entry, current_project) else {}
    return {**to_json(entry), "score": round(score, 4), **elsewhere}
