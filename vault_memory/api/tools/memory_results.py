"""Memories as tools and `--json` report them."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from vault_memory.api.tools import size_limit
from vault_memory.api.tools.definition import Result, with_warnings
from vault_memory.base.dates import age, day, timestamp
from vault_memory.base.text import escape_fence_tags, fenced, one_line, plural
from vault_memory.config import Config
from vault_memory.memory.entries import excerpt
from vault_memory.memory.entries.excerpt import Excerpt
from vault_memory.memory.entries.project_boost import is_elsewhere
from vault_memory.memory.entries.read import Page, SearchResults
from vault_memory.memory.entries.results import Written
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.layout import chosen_name

_MASKED = "A suspected secret is masked in this note, so only its owner can change it."

_ICONS = {"memory": "🧠", "user": "👤", "project": "📁", "failure": "⚠️"}
_NO_MEMORIES = "There are no memories yet. Add one first."
_READ_WHOLE = "An excerpt is only a part of its entry; memory_search with its id reads all of it."
_PROPERTIES_SHOWN = 30
_MOVED_SHOWN = 20


def entry_fields(entry: Entry) -> Result:
    optional = {
        "title": entry.title,
        "aliases": list(entry.aliases),
        "properties": dict(entry.properties),
        "pinned": entry.pinned,
        "masked": entry.masked,
        "source": entry.source,
        "session": entry.session,
        "failure_reason": entry.failure_reason,
        "conflict_of": entry.conflict_of,
    }
    return {
        "id": entry.id,
        "path": entry.path,
        "text": entry.text,
        "target": entry.target,
        "project": entry.project,
        "category": entry.category,
        "tier": entry.tier,
        "tags": list(entry.tags),
        "created": timestamp(entry.created),
        "updated": timestamp(entry.updated),
    } | {name: value for name, value in optional.items() if value}


def found(outcome: SearchResults, query: str, offset: int = 0) -> Result:
    """Report a search. Hits that `output` has no room for are still in `hits`."""
    result: Result = {
        "success": bool(outcome.skills) or not outcome.vault_is_empty,
        "count": len(outcome.hits),
        "hits": [_hit_fields(hit.entry, hit.score, outcome.project) for hit in outcome.hits],
    }
    if not result["success"]:
        result["error"] = result["message"] = _NO_MEMORIES
    elif outcome.hits or outcome.skills:
        entries = [hit.entry for hit in outcome.hits]
        parts = list(size_limit.fitting(_matched(entry, query, outcome.project) for entry in entries))
        notes = _excerpts_note(entries)
        if len(parts) < len(entries):
            result["next_offset"] = offset + len(parts)
            notes.append(f"Cut to {len(parts)} hits to fit. For more, pass offset {result['next_offset']}.")
        if outcome.skills:
            result["skills"] = [{"skillId": s.id, "description": s.description} for s in outcome.skills]
            parts.append(f"Related skills, for skill_manage view: {', '.join(s.id for s in outcome.skills)}")
        result |= {"output": fenced("\n\n".join(parts))} | ({"message": " ".join(notes)} if notes else {})
    elif offset:
        result["message"] = "There are no more matches. Leave out offset for the best ones."
    else:
        result["message"] = "No memory matches. Try other words or fewer filters, or list with the query *."
    return with_warnings(result, outcome.warnings)


def listed(page: Page, offset: int) -> Result:
    parts = list(
        size_limit.fitting(_described(e, excerpt.opening(e.text), page.project) for e in page.entries)
    )
    shown, end = page.entries[: len(parts)], offset + len(parts)
    result: Result = {
        "success": not page.vault_is_empty,
        "count": len(shown),
        "total": page.total,
        "hits": [_hit_fields(entry, 0, page.project) for entry in shown],
    }
    if page.vault_is_empty:
        result["error"] = result["message"] = _NO_MEMORIES
    elif not shown:
        result["message"] = (
            f"offset is past the end: the list has {plural(page.total, 'entry', 'entries')}."
            if page.total
            else "No memory passes those filters."
        )
    else:
        notes = [f"Entries {offset + 1} to {end} of {page.total}."]
        if end < page.total:
            result["next_offset"] = end
            notes.append(f"For more, pass offset {end}.")
        result |= {"output": fenced("\n\n".join(parts)), "message": " ".join(notes + _excerpts_note(shown))}
    return with_warnings(result, page.warnings)


def read(entry: Entry, project: str | None, offset: int, room: int) -> Result:
    """Report one entry. `output` holds all of its text, or one page of a very long one."""
    properties = [one_line(": ".join(pair), 200) for pair in excerpt.properties(entry)[:_PROPERTIES_SHOWN]]
    head = _heading(entry, excerpt.caption(entry, Excerpt(entry.text, 0, 0)), project)
    foot = _footer(entry, properties)
    part, following = size_limit.page(entry.text, offset, max(room - size_limit.size(head + foot), room // 4))
    return {
        "success": True,
        "count": 1,
        "hits": [_hit_fields(entry, 0, project)],
        "output": fenced(f"{head.rstrip()}\n{part}\n{foot}"),
        **size_limit.page_fields(offset, following, len(entry.text)),
    }


def added(written: Written, config: Config) -> Result:
    message = "Saved." if written.commit else "Already saved; nothing changed."
    return _written(written, message + _room_note(written)) | _moved(written.moved, config)


def replaced(written: Written, config: Config) -> Result:
    message = "Replaced." if written.commit else "The entry already says that; nothing changed."
    return _written(written, message + _room_note(written)) | _moved(written.moved, config)


def removed(written: Written) -> Result:
    result = _written(written, "Removed. The vault's git history keeps the text.")
    del result["similar"]
    return result


def _written(written: Written, message: str) -> Result:
    for similar in written.similar[:1]:
        verb = "may contradict" if similar.relation == "contradiction" else "is much like"
        message += (
            f' It {verb} {similar.entry.id}: "{escape_fence_tags(one_line(similar.entry.text, 120))}". '
            "If that one is out of date, replace or remove it."
        )
    result = {
        "success": True,
        "message": message,
        "id": written.entry.id,
        "path": written.entry.path,
        "commit": written.commit,
        "target": written.entry.target,
        "project": written.entry.project,
        "usage": str(written.usage),
        "entry_count": written.usage.entries,
        "similar": [
            _brief(similar.entry, escape_fence_tags(str(excerpt.opening(similar.entry.text))))
            | {"relation": similar.relation}
            for similar in written.similar
        ],
    }
    return with_warnings(result, written.warnings)


def _room_note(written: Written) -> str:
    moved = plural(len(written.moved), "older entry", "older entries")
    return f" {moved} moved to the extended tier, where search still finds them." if written.moved else ""


def _moved(moved: Sequence[Entry], config: Config) -> Result:
    texts = list(excerpt.previews(moved[:_MOVED_SHOWN]))
    result: Result = {"moved": list(map(_brief, moved, texts)), "moved_count": len(moved)}
    if moved and config.memory_overflow_strategy == "fifo-evict":
        result |= {"evicted_entries": texts, "evicted_count": len(moved)}
    return result


def _brief(entry: Entry, text: str) -> Result:
    return {"id": entry.id, "path": entry.path, "target": entry.target, "text": text}


def _hit_fields(entry: Entry, score: float, project: str | None) -> Result:
    elsewhere = {"other_project": True} if is_elsewhere(entry, project) else {}
    return entry_fields(entry) | {"score": round(score, 4)} | elsewhere


def _excerpts_note(entries: Iterable[Entry]) -> list[str]:
    return [_READ_WHOLE] if any(excerpt.is_long(entry.text) for entry in entries) else []


def _matched(entry: Entry, query: str, project: str | None) -> str:
    properties = excerpt.matching_properties(entry, query)
    return _described(entry, excerpt.passage(entry.text, query), project, properties)


def _described(entry: Entry, shown: Excerpt, project: str | None, properties: Sequence[str] = ()) -> str:
    cut = "" if shown.is_whole else f" excerpt of {len(entry.text):,} characters"
    return (
        f"{_heading(entry, excerpt.caption(entry, shown), project)}{shown}\n{_footer(entry, properties)}{cut}"
    )


def _heading(entry: Entry, caption: str, project: str | None) -> str:
    """What stands before the text, on the same line. `matching` skips it in a pasted hit."""
    scope = f"project:{quote(entry.project, safe='')}" if entry.project else "global"
    elsewhere = "[other project] " if is_elsewhere(entry, project) else ""
    title = f"[title={caption.replace('[', '(').replace(']', ')')}] " if caption else ""
    category = excerpt.category_prefix(entry)
    return f"{_ICONS[entry.target]} scope={scope} [target={entry.target}] {elsewhere}{title}{category}"


def _footer(entry: Entry, properties: Sequence[str]) -> str:
    lines = [*properties, excerpt.reason_note(entry), _MASKED if entry.masked else ""]
    if entry.conflict_of:
        lines.append(f"Conflict: another machine has a different version, {one_line(entry.conflict_of, 80)}")
    path = f" path={one_line(entry.path, 200)}" if chosen_name(entry.path, entry.id) else ""
    dates = f"created={day(entry.created)} updated={day(entry.updated)} ({age(entry.updated)})"
    lines.append(f"id={one_line(entry.id, 200)}{path} {dates}")
    return "\n".join(f"   {line}" for line in lines if line)
