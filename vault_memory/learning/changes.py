"""Turning a model's rewrites and removals into suggestions for a person."""

from collections.abc import Sequence
from dataclasses import replace

from vault_memory.entry import Entry
from vault_memory.learning.operations import Operation
from vault_memory.proposals import Suggestion
from vault_memory.search.analysis import content_words


def suggested(operations: Sequence[Operation], shown: Sequence[Entry]) -> tuple[list[Suggestion], list[str]]:
    """Give the suggestions, and why each other operation is left out. Only what was shown can change.

    Models often spell a merge as one add or replace and several removes. Those become one change, so
    that nobody can accept the removal and reject the text that took its place.
    """
    rewrites: list[Suggestion] = []
    removals: list[Suggestion] = []
    skipped: list[str] = []
    for operation in operations:
        sources = _sources(operation, shown)
        if sources is None or not (sources or operation.action == "add"):
            skipped.append("named no memory that was shown")
        elif any(source.pinned for source in sources):
            skipped.append("would change a pinned memory")
        elif operation.action == "remove":
            removals += (Suggestion((source,), None, operation.reason) for source in sources)
        else:
            rewrites.append(Suggestion(sources, operation.content, operation.reason))

    retirements = [removal for removal in removals if not _absorb(removal, rewrites)]
    skipped += ("added a memory from nowhere" for rewrite in rewrites if not rewrite.sources)
    return [rewrite for rewrite in rewrites if rewrite.sources] + retirements, skipped


def _sources(operation: Operation, shown: Sequence[Entry]) -> tuple[Entry, ...] | None:
    """The entries that an operation names, or None unless each name means exactly one."""
    if operation.ids:
        named = [[entry for entry in shown if entry.id == one] for one in operation.ids]
    elif operation.old_text:
        holding = [entry for entry in shown if operation.old_text in entry.text]
        whole = [entry for entry in holding if entry.text == operation.old_text]
        named = [whole[-1:] or [entry for entry in holding if entry.target == operation.target] or holding]
    else:
        return ()
    if all(len(found) == 1 for found in named):
        return tuple(found[0] for found in named)
    return () if operation.action == "add" else None  # models make up ids for what they add


def _absorb(removal: Suggestion, rewrites: list[Suggestion]) -> bool:
    """Make a removed entry one more source of the rewrite that carries most of it on, if one does."""
    (entry,) = removal.sources
    own = set(content_words(entry.text))
    kept = {
        position: len(own.intersection(content_words(rewrite.text or "")))
        for position, rewrite in enumerate(rewrites)
        if all((other.target, other.project) == (entry.target, entry.project) for other in rewrite.sources)
    }
    best = max(kept, key=kept.__getitem__, default=None)
    if best is None or 2 * kept[best] < max(len(own), 1):
        return False
    rewrite = rewrites[best]
    reason = rewrite.reason if removal.reason in rewrite.reason else f"{rewrite.reason} {removal.reason}"
    rewrites[best] = replace(rewrite, sources=(*rewrite.sources, entry), reason=reason.strip())
    return True
