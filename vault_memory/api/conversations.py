"""Indexing, searching, reading and forgetting past conversations."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vault_memory.api.client import Client
from vault_memory.api.dialog import Dialog
from vault_memory.api.serialize import Json, to_json, with_warnings
from vault_memory.api.size_limit import fitting
from vault_memory.base.errors import UsageError, VaultError
from vault_memory.base.text import escape_fence_tags, fenced, one_line, plural, printable
from vault_memory.conversations.archive import Archive
from vault_memory.conversations.database.forget import Erasure
from vault_memory.conversations.database.indexer import SKIP_REASONS
from vault_memory.conversations.database.listing import ConversationSummary, StoredMessage
from vault_memory.conversations.search.anchors import Anchor
from vault_memory.conversations.search.run import Filters, MessageHit
from vault_memory.conversations.search.time_window import Window, local_time
from vault_memory.conversations.transcripts.formats import ROLES
from vault_memory.search.language.highlight import highlights

__all__ = [
    "NO_MATCH",
    "ROLES",
    "ConversationSummary",
    "Erasure",
    "FoundMessages",
    "FoundRanges",
    "IndexedTranscripts",
    "MessageHit",
    "RecentConversations",
    "StoredConversation",
    "StoredMessage",
    "find_ranges",
    "forget",
    "highlights",
    "index",
    "local_time",
    "recent",
    "search",
    "show",
]

NO_MATCH = "No conversation matches. Try other words, or fewer filters."

_RECENT = 20


@dataclass(frozen=True)
class IndexedTranscripts:
    files: int
    unchanged: int  # of the files
    conversations: int  # new ones
    messages: int  # new ones
    skipped: dict[str, int]  # has every key of `SKIP_REASONS`
    warnings: list[str]


@dataclass(frozen=True)
class FoundMessages:
    hits: list[MessageHit]
    warnings: list[str]
    snippet_chars: int


@dataclass(frozen=True)
class FoundRanges:
    ranges: list[Anchor]
    skipped: dict[str, int]


@dataclass(frozen=True)
class RecentConversations:
    sessions: list[ConversationSummary]


@dataclass(frozen=True)
class StoredConversation(ConversationSummary):
    messages: list[StoredMessage]


def index(client: Client, paths: Iterable[Path] = ()) -> IndexedTranscripts:
    """Index what is new in these files and folders, or else in the hosts' usual folders."""
    archive = _archive(client)
    report = archive.index(paths, progress=client.store.progress)
    skipped = {reason: report.skipped[reason] for reason in SKIP_REASONS}
    return IndexedTranscripts(
        report.files, report.unchanged, report.conversations, report.messages, skipped, archive.warnings()
    )


def search(
    client: Client,
    query: str,
    *,
    limit: int,
    snippet_chars: int,
    project: str | None = None,
    role: str | None = None,
    first: str | None = None,
    last: str | None = None,
) -> FoundMessages:
    """Return the messages that match best. `first` and `last` are dates as a person types them."""
    if role and role.lower() not in ROLES:
        raise VaultError("role must be user or assistant.")
    filters = Filters(project, role.lower() if role else None, Window.between(first, last))
    hits, warnings = _archive(client).search(query, filters, limit, snippet_chars, client.caller.session)
    return FoundMessages(hits, warnings, snippet_chars)


def find_ranges(client: Client, markdown: str) -> FoundRanges:
    """Return the ranges of transcript lines that match a request of the `anchors` variant."""
    return FoundRanges(*_archive(client).anchors(markdown))


def recent(client: Client) -> RecentConversations:
    return RecentConversations(_archive(client).recent(_RECENT))


def show(client: Client, session: str) -> StoredConversation:
    """Return a whole conversation, given its id or the start of its id."""
    summary, messages = _archive(client).show(session)
    return StoredConversation(**vars(summary), messages=messages)


def forget(
    client: Client,
    *,
    session: str | None = None,
    project: str | None = None,
    folder: str | None = None,
    yes: bool = False,
    dialog: Dialog | None = None,
) -> Erasure:
    """Erase one conversation, or all those so far of a project or a folder. Ask first, unless `yes`."""
    chosen = [name for name in (session, project, folder) if name]
    if len(chosen) != 1:
        raise UsageError("Give one of ID, --project and --folder.")
    what = "the conversation" if session else "every conversation in"
    if (
        dialog
        and not yes
        and not dialog.confirm(f"Forget {what} {printable(chosen[0])}? This cannot be undone")
    ):
        raise VaultError("Nothing was forgotten.")
    return _archive(client).forget(session=session, project=project, folder=folder)


def _archive(client: Client) -> Archive:
    return Archive(client.store, client.transcript_scans)


@to_json.register
def _found_messages(found: FoundMessages) -> Json:
    """Hits that do not fit into `output` are still in `hits`."""
    shown = list(fitting(map(_describe_hit, found.hits)))
    is_cut = len(shown) < len(found.hits)
    output = fenced("\n\n".join(shown)) if shown else ""
    result = {
        "count": len(found.hits),
        "hits": to_json(found.hits),
        "truncatedCount": sum(hit.truncated for hit in found.hits),
        "snippetChars": found.snippet_chars,
        "outputChars": len(output),
        "outputTruncated": is_cut,
    }
    cut = f" There was room for {len(shown)}; lower snippetChars to see the rest." if is_cut else ""
    text = {"output": output, "message": f"Found {plural(len(found.hits), 'message')}.{cut}"}
    return with_warnings(result | (text if shown else {"message": NO_MATCH}), found.warnings)


def _describe_hit(hit: MessageHit) -> str:
    place = f"{hit.path}:{hit.line}" if hit.path else f"session {hit.session}"
    about = (local_time(hit.timestamp, "%Y-%m-%d"), hit.project and f"project:{hit.project}", place)
    lines = [one_line(" | ".join(filter(None, about)), 500)]
    if hit.before:
        lines.append(f"(before) {hit.before.role}: {' '.join(hit.before.text.split())}")
    lines.append(f"{hit.role}: {hit.text}")
    if hit.after:
        lines.append(f"(after) {hit.after.role}: {' '.join(hit.after.text.split())}")
    return escape_fence_tags("\n".join(lines))


@to_json.register
def _found_ranges(found: FoundRanges) -> Json:
    result = {"count": len(found.ranges), "ranges": to_json(found.ranges)}
    if found.ranges:
        lines = (f"{a.path}:{a.start_line}-{a.end_line} — {one_line(a.reason, 200)}" for a in found.ranges)
        result["output"] = fenced("\n".join(lines))
        result["message"] = f"Found {plural(len(found.ranges), 'range')}."
    else:
        result["message"] = "No lines match. Try other terms, or a wider window."
    warnings = [f"Skipped {kind.replace('_', ' ')}: {count:,}." for kind, count in found.skipped.items()]
    return with_warnings(result, warnings)


@to_json.register
def _anchor(anchor: Anchor) -> Json:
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
