"""Memories as tools and `--json` report them."""

from urllib.parse import quote

from vault_memory.config import Config
from vault_memory.entry import Entry, Hit, age, timestamp
from vault_memory.memories.excerpt import category_prefix, excerpt, reason_note
from vault_memory.memories.reading import Found
from vault_memory.memories.results import Written
from vault_memory.text import counted, defused, fenced, one_line
from vault_memory.tools.definition import Result, with_warnings

_ICONS = {"memory": "🧠", "user": "👤", "project": "📁", "failure": "⚠️"}
_EXCERPT_CHARS = 2500


def entry_fields(entry: Entry) -> Result:
    optional = {
        "title": entry.title,
        "pinned": entry.pinned,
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


def found(outcome: Found, query: str) -> Result:
    result: Result = {
        "success": bool(outcome.skills) or not outcome.vault_is_empty,
        "count": len(outcome.hits),
        "hits": [entry_fields(hit.entry) | {"score": round(hit.score, 4)} for hit in outcome.hits],
    }
    if not result["success"]:
        result["error"] = result["message"] = "There are no memories yet. Add one first."
    elif outcome.hits or outcome.skills:
        parts = [_described(hit, query) for hit in outcome.hits]
        if outcome.skills:
            result["skills"] = [{"skillId": s.id, "description": s.description} for s in outcome.skills]
            parts.append(f"Related skills, for skill_manage view: {', '.join(s.id for s in outcome.skills)}")
        result["output"] = fenced("\n\n".join(parts))
    else:
        result["message"] = "No memory matches. Try other words, or fewer filters."
    return with_warnings(result, outcome.warnings)


def added(written: Written, config: Config) -> Result:
    message = "Saved." if written.commit else "Already saved; nothing changed."
    extra: Result = {"moved": [_brief(entry) for entry in written.moved]}
    if written.moved:
        moved = counted(len(written.moved), "older entry", "older entries")
        message += f" {moved} moved to the extended tier, where search still finds them."
    if written.moved and config.memory_overflow_strategy == "fifo-evict":
        extra["evicted_entries"] = [defused(entry.text) for entry in written.moved]
        extra["evicted_count"] = len(written.moved)
    return _written(written, message) | extra


def replaced(written: Written) -> Result:
    return _written(
        written, "Replaced." if written.commit else "The entry already says that; nothing changed."
    )


def removed(written: Written) -> Result:
    result = _written(written, "Removed. The vault's git history keeps the text.")
    del result["similar"]
    return result


def _written(written: Written, message: str) -> Result:
    for similar in written.similar[:1]:
        verb = "may contradict" if similar.relation == "contradiction" else "is much like"
        message += (
            f' It {verb} {similar.entry.id}: "{defused(one_line(similar.entry.text, 120))}". '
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
        "similar": [_brief(similar.entry) | {"relation": similar.relation} for similar in written.similar],
    }
    return with_warnings(result, written.warnings)


def _brief(entry: Entry) -> Result:
    text = entry.text if len(entry.text) <= _EXCERPT_CHARS else one_line(entry.text, _EXCERPT_CHARS)
    return {"id": entry.id, "path": entry.path, "target": entry.target, "text": defused(text)}


def _described(hit: Hit, query: str) -> str:
    entry = hit.entry
    scope = f"project:{quote(entry.project, safe='')}" if entry.project else "global"
    lines = [
        f"{_ICONS[entry.target]} scope={scope} [target={entry.target}] {category_prefix(entry)}"
        + excerpt(entry.text, query, _EXCERPT_CHARS)
    ]
    if reason := reason_note(entry):
        lines.append(f"   {reason}")
    if entry.conflict_of:
        lines.append(
            f"   Conflict: another machine has a different version, {one_line(entry.conflict_of, 80)}"
        )
    lines.append(
        f"   id={one_line(entry.id, 200)} created={entry.created:%Y-%m-%d} "
        f"updated={entry.updated:%Y-%m-%d} ({age(entry.updated)})"
    )
    return "\n".join(lines)
