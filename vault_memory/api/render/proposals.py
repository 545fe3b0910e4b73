"""Proposals as text, with or without colour. A branch can be edited with plain git, so all is masked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import click

from vault_memory.api.render import worddiff
from vault_memory.api.render.history import dim, indented, joined
from vault_memory.base.dates import age
from vault_memory.base.text import plural, printable
from vault_memory.history import masking
from vault_memory.learning.proposals.assessment import Assessment
from vault_memory.learning.proposals.decide import Decision
from vault_memory.learning.proposals.proposal import Change, Proposal
from vault_memory.scanner.guard import Guard
from vault_memory.search.language.analysis import content_words, words
from vault_memory.store.format.identity import Version
from vault_memory.store.format.metadata import Metadata

_NOUNS = {"merge": "merge", "rewrite": "rewrite", "retire": "retirement"}
_LOST_SHOWN = 30


def list_text(assessments: Sequence[Assessment], guard: Guard, *, colour: bool) -> str:
    lines = [heading_text(assessment, guard, colour=colour) for assessment in assessments]
    return "\n".join(lines) or "No proposal is waiting."


def proposal_text(assessment: Assessment, guard: Guard, *, colour: bool) -> str:
    """The whole proposal. A warning is repeated at the end, where a long one leaves the reader."""
    changes = (
        change_text(assessment, change, guard, colour=colour) for change in assessment.proposal.changes
    )
    ending = [joined([_warning(assessment.warning)], colour=colour)] if assessment.warning else []
    return "\n\n".join([heading_text(assessment, guard, colour=colour), *changes, *ending])


def heading_text(assessment: Assessment, guard: Guard, *, colour: bool) -> str:
    proposal = assessment.proposal
    title = click.style(masking.masked_line(proposal.title, guard), bold=True)
    notes = [_tally(proposal), f"by {masking.masked_line(proposal.actor, guard)}", age(proposal.created)]
    if assessment.out_of_date:
        notes.append(f"{len(assessment.out_of_date):,} out of date")
    lines = [f"{click.style(proposal.id, fg='cyan')}  {title}  {dim(' · '.join(notes))}"]
    return joined([*lines, *([_warning(assessment.warning)] if assessment.warning else [])], colour=colour)


def change_text(assessment: Assessment, change: Change, guard: Guard, *, colour: bool) -> str:
    heading = click.style(f"{change.number}. {change.kind.capitalize()}", bold=True)
    lines = list(_body(change, guard))
    if change.number in assessment.out_of_date:
        lines.append(click.style("Out of date: a memory in it has changed or gone since.", fg="yellow"))
    return joined(
        [f"{heading}: {masking.masked_line(change.reason, guard)}", *map(indented, lines)], colour=colour
    )


def outcome_text(outcome: Decision) -> str:
    lines = []
    if outcome.accepted:
        undo = f" To take it back: vault-memory undo {outcome.commit[:8]}" if outcome.commit else ""
        lines.append(f"Accepted {plural(len(outcome.accepted), 'change')}.{undo}")
    if outcome.rejected:
        lines.append(f"Rejected {plural(len(outcome.rejected), 'change')}, not to be proposed again.")
    lines += [f"Change {number} is held back. {printable(why)}" for number, why in outcome.held_back]
    if outcome.waiting:
        lines.append(f"Still waiting in {outcome.id}: {', '.join(map(str, outcome.waiting))}.")
    return "\n".join(lines)


def lost_words(change: Change, guard: Guard) -> list[str]:
    """Give the words of the sources that the result has in no form, leaving out ones such as "the"."""
    kept = _vocabulary([masking.content(change.result, guard)] if change.result else [])
    tokens = (token for source in change.sources for token in worddiff.tokens(masking.content(source, guard)))
    return list(dict.fromkeys(t.strip() for t in tokens if content_words(t) and _stem(t) not in kept))


def _body(change: Change, guard: Guard) -> Iterator[str]:
    texts = [masking.content(source, guard) for source in change.sources]
    labels = [_label(source, guard) for source in change.sources]
    if change.result is None:
        for label, text in zip(labels, texts, strict=True):
            yield from (label, indented(worddiff.removed(text)))
        return
    result = masking.content(change.result, guard)
    if change.kind == "rewrite":
        yield from (labels[0], indented(worddiff.difference(texts[0], result)))
    else:
        # A merge reorders its sources, so words are marked by whether they are anywhere on the other side.
        for label, text in zip(labels, texts, strict=True):
            yield from (label, indented(_marking_missing(text, [result], worddiff.removed)))
        yield from ("Result", indented(_marking_missing(result, texts, worddiff.added)))
    lost = lost_words(change, guard)
    more = f" and {len(lost) - _LOST_SHOWN:,} more" if len(lost) > _LOST_SHOWN else ""
    if lost:
        yield click.style(f"Words lost: {', '.join(lost[:_LOST_SHOWN])}{more}", fg="red")


def _marking_missing(text: str, others: Iterable[str], mark: worddiff.Mark) -> str:
    known = _vocabulary(others)
    return worddiff.marking(text, lambda token: _stem(token) not in known, mark)


def _vocabulary(texts: Iterable[str]) -> set[tuple[str, ...]]:
    """Signs have no stem, and are never missed."""
    return {_stem(token) for text in texts for token in worddiff.tokens(text)} | {()}


def _stem(token: str) -> tuple[str, ...]:
    return tuple(words(token))


def _label(source: Version, guard: Guard) -> str:
    is_pinned = source.document and Metadata(source.path, source.document).flag("pinned")
    pinned = click.style("  pinned", fg="yellow") if is_pinned else ""
    name = click.style(masking.masked_line(source.id, guard), fg="cyan")
    return f"{name}  {dim(guard.safe_name(source.path))}{pinned}"


def _tally(proposal: Proposal) -> str:
    kinds = Counter(change.kind for change in proposal.changes)
    return ", ".join(plural(count, _NOUNS[kind]) for kind, count in kinds.items())


def _warning(text: str) -> str:
    return click.style(text, fg="red", bold=True)
