"""Turning a model's rewrites and removals into suggestions for a person."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from vault_memory.learning.model.operations import Operation
from vault_memory.learning.proposals import Suggestion
from vault_memory.scanner.guard import Guard
from vault_memory.search import similarity
from vault_memory.search.language.analysis import content_words
from vault_memory.store.format.entry import Entry

# Each by its place in the answer.
_Suggestions = dict[int, Suggestion]


def suggested(
    operations: Sequence[Operation], shown: Sequence[Entry], guard: Guard
) -> tuple[list[Suggestion], list[str]]:
    """Give the suggestions, and why each other operation is left out. Only what was shown can change.

    Models often spell a merge as one add or replace and several removes. Those become one change, so
    that nobody can accept the removal and reject the text that took its place.
    """
    rewrites, removals, skipped = _resolved(operations, shown)
    retirements = {place: one for place, one in removals.items() if not _absorb(one, rewrites)}
    for place in [place for place, rewrite in rewrites.items() if not rewrite.sources]:
        for neighbour in _beside(place, retirements):
            rewrites[place] = _joined(rewrites[place], retirements.pop(neighbour))

    fit = []
    for suggestion in (*rewrites.values(), *retirements.values()):
        if not suggestion.sources:
            skipped.append("added a memory from nowhere")
        elif findings := guard.findings(suggestion.text or "") or guard.findings(suggestion.reason):
            skipped.append(f"matched the rule {findings[0].rule}")
        else:
            fit.append(suggestion)
    return fit, skipped


def _resolved(
    operations: Iterable[Operation], shown: Sequence[Entry]
) -> tuple[_Suggestions, _Suggestions, list[str]]:
    """Give the adds and replaces, the removal of each entry, and the reasons for skipping the rest."""
    rewrites: _Suggestions = {}
    removals: _Suggestions = {}
    skipped: list[str] = []
    named: set[Entry] = set()
    for operation in operations:
        sources = _sources(operation, shown, named)
        if sources is None or not (sources or operation.action == "add"):
            skipped.append("named no memory that was shown")
        elif any(source.pinned for source in sources):
            skipped.append("would change a pinned memory")
        elif any(source.masked for source in sources):
            skipped.append("would change a memory that holds a suspected secret")
        elif operation.action == "remove":
            for source in sources:
                removals[len(rewrites) + len(removals)] = Suggestion((source,), None, operation.reason)
        else:
            rewrites[len(rewrites) + len(removals)] = Suggestion(sources, operation.content, operation.reason)
        named.update(sources or ())
    return rewrites, removals, skipped


def _sources(
    operation: Operation, shown: Sequence[Entry], named: Collection[Entry]
) -> tuple[Entry, ...] | None:
    """The entries that an operation names, or None unless each name means exactly one."""
    if operation.ids:
        meant = [[entry for entry in shown if entry.id == one] for one in operation.ids]
    elif operation.old_text:
        # Operations are meant to apply in turn, so an entry that an earlier one took is out of the way.
        meant = [_holding(operation, [entry for entry in shown if entry not in named])]
    else:
        return ()
    if all(len(found) == 1 for found in meant):
        return tuple(found[0] for found in meant)
    return () if operation.action == "add" else None  # models make up ids for what they add


def _holding(operation: Operation, entries: Sequence[Entry]) -> list[Entry]:
    """As for the tools, the first line of `old_text` is enough."""
    quoted = operation.old_text
    first_line = quoted.splitlines()[0].strip()
    holding = [e for e in entries if quoted in e.text] or [e for e in entries if first_line in e.text]
    whole = [entry for entry in holding if entry.text == quoted]
    in_target = [entry for entry in whole or holding if entry.target == operation.target]
    return (in_target or whole)[-1:] if whole else in_target or holding


def _absorb(removal: Suggestion, rewrites: _Suggestions) -> bool:
    """Make a removed entry one more source of the rewrite that carries most of it on, if one does."""
    (entry,) = removal.sources
    kept = {
        place: similarity.share_kept(rewrite.text or "", entry.text)
        for place, rewrite in rewrites.items()
        if all(_same_folder(entry, source) for source in rewrite.sources) and not _is_apart(entry, rewrite)
    }
    best = max(kept, key=kept.__getitem__, default=None)
    if best is None or not similarity.keeps(rewrites[best].text or "", entry.text):
        return False
    rewrites[best] = _joined(rewrites[best], removal)
    return True


def _is_apart(entry: Entry, rewrite: Suggestion) -> bool:
    """Whether an entry is merely worded like the one that is rewritten, which takes nothing from it."""
    if not rewrite.sources:
        return False
    rewritten = rewrite.sources[0].text
    distinct = set(content_words(entry.text)).difference(content_words(rewritten))
    is_taken = not distinct or not distinct.isdisjoint(content_words(rewrite.text or ""))
    return not is_taken and similarity.relation(entry.text, rewritten) != "near-duplicate"


def _beside(place: int, retirements: _Suggestions) -> list[int]:
    """The run of removals just before a place in the answer, or else just after it.

    An add in new words stands for those. Leaving it out would turn a merge into a bare deletion.
    """
    for step in (-1, 1):
        run: list[int] = []
        while (at := place + step * (len(run) + 1)) in retirements:
            if not _same_folder(retirements[at].sources[0], retirements[place + step].sources[0]):
                break
            run.append(at)
        if run:
            return sorted(run)
    return []


def _joined(rewrite: Suggestion, removal: Suggestion) -> Suggestion:
    reason = rewrite.reason if removal.reason in rewrite.reason else f"{rewrite.reason} {removal.reason}"
    return replace(rewrite, sources=(*rewrite.sources, *removal.sources), reason=reason.strip())


def _same_folder(one: Entry, other: Entry) -> bool:
    return (one.target, one.project) == (other.target, other.project)
