"""`session_search`, in its two variants. The search itself is imported on first use."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

from vault_memory.api.client import Client
from vault_memory.api.serialize import Json, with_warnings
from vault_memory.api.size_limit import fitting
from vault_memory.api.tools.definition import Arguments, Tool, number, one_of, text
from vault_memory.base.errors import VaultError
from vault_memory.base.text import escape_fence_tags, fenced, one_line, plural
from vault_memory.conversations import archive_of

if TYPE_CHECKING:
    from vault_memory.conversations.archive import Results
    from vault_memory.conversations.search.anchors import Anchor
    from vault_memory.conversations.search.run import MessageHit

SNIPPET_CHARS = 1200

_ROLES = ("user", "assistant")
_MAX_HITS = 20


def found(results: Results, snippet_chars: int) -> Json:
    """Report hits. Those that `output` has no room for are still in `hits`."""
    shown = list(fitting(map(_described, results.hits)))
    is_cut = len(shown) < len(results.hits)
    output = fenced("\n\n".join(shown)) if shown else ""
    result: Json = {
        "success": True,
        "count": len(results.hits),
        "hits": [asdict(hit) for hit in results.hits],
        "truncatedCount": sum(hit.truncated for hit in results.hits),
        "snippetChars": snippet_chars,
        "outputChars": len(output),
        "outputTruncated": is_cut,
    }
    if not shown:
        result["message"] = "No conversation matches. Try other words, or fewer filters."
    else:
        cut = f" There was room for {len(shown)}; lower snippetChars to see the rest." if is_cut else ""
        result |= {"output": output, "message": f"Found {plural(len(results.hits), 'message')}.{cut}"}
    return with_warnings(result, tuple(results.warnings))


def _search(client: Client, arguments: Arguments) -> Json:
    from vault_memory.conversations.search.run import Filters
    from vault_memory.conversations.search.time_window import Window

    role = arguments.get("role", "").lower() or None
    if role and role not in _ROLES:
        raise VaultError("role must be user or assistant.")
    filters = Filters(
        arguments.get("project"), role, Window.between(arguments.get("from"), arguments.get("to"))
    )
    limit = max(1, min(arguments.get("limit", 10), _MAX_HITS))
    size = max(100, min(arguments.get("snippetChars", SNIPPET_CHARS), 4000))
    return found(
        archive_of(client.store).search(arguments["query"], filters, limit, size, client.caller.session), size
    )


def _described(hit: MessageHit) -> str:
    from vault_memory.conversations.search.time_window import local

    place = f"{hit.path}:{hit.line}" if hit.path else f"session {hit.session}"
    about = filter(None, (local(hit.timestamp, "%Y-%m-%d"), hit.project and f"project:{hit.project}", place))
    lines = [one_line(" | ".join(about), 500)]
    if hit.before:
        lines.append(f"(before) {hit.before.role}: {' '.join(hit.before.text.split())}")
    lines.append(f"{hit.role}: {hit.text}")
    if hit.after:
        lines.append(f"(after) {hit.after.role}: {' '.join(hit.after.text.split())}")
    return escape_fence_tags("\n".join(lines))


def _anchors(client: Client, arguments: Arguments) -> Json:
    anchors, skipped = archive_of(client.store).anchors(arguments["markdown"])
    result: Json = {
        "success": True,
        "count": len(anchors),
        "ranges": [_range(anchor) for anchor in anchors],
    }
    if anchors:
        lines = (f"{a.path}:{a.start_line}-{a.end_line} — {one_line(a.reason, 200)}" for a in anchors)
        result |= {"output": fenced("\n".join(lines)), "message": f"Found {plural(len(anchors), 'range')}."}
    else:
        result["message"] = "No lines match. Try other terms, or a wider window."
    warnings = (f"Skipped {kind.replace('_', ' ')}: {count:,}." for kind, count in skipped.items())
    return with_warnings(result, tuple(warnings))


def _range(anchor: Anchor) -> Json:
    return {
        "path": anchor.path,
        "startLine": anchor.start_line,
        "endLine": anchor.end_line,
        "sessionId": anchor.session,
        "cwd": anchor.cwd,
        "startTime": anchor.start_time or None,
        "endTime": anchor.end_time or None,
        "score": anchor.score,
        "reason": anchor.reason,
    }


VARIANTS = {
    "legacy": Tool(
        name="session_search",
        description=(
            "Search past conversations with any agent, best match first. "
            "Use it when the user refers to something that was discussed or done before."
        ),
        parameters={
            "query": text('A question or key words. "Quoted phrases", AND, OR and NOT work'),
            "project": text("Omit for every project"),
            "role": one_of(_ROLES),
            "from": text("Earliest day or time, as YYYY-MM-DD or ISO 8601"),
            "to": text("Latest day or time"),
            "limit": number(f"Default 10, at most {_MAX_HITS}"),
            "snippetChars": number(f"For each hit: 100 to 4000, default {SNIPPET_CHARS}"),
        },
        required=("query",),
        read_only=True,
        run=_search,
    ),
    "anchors": Tool(
        name="session_search",
        description="Find lines in past conversations. Gives path:start-end ranges to read.",
        parameters={
            "markdown": text(
                "One field a line, each optional. 'from:' and 'to:' take YYYY-MM-DD or ISO 8601, "
                "'cwd:' an exact folder, 'limit:' up to 100. 'all:', 'any:' and 'exclude:' are followed by "
                "'- term' lines; terms are case-insensitive substrings. "
                "Example:\nfrom: 2026-03-01\nall:\n- invoice\nany:\n- pdf\n- csv"
            )
        },
        required=("markdown",),
        read_only=True,
        run=_anchors,
    ),
}
