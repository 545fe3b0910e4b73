"""Commands that decide proposals."""

import sys
from dataclasses import asdict

import click

from vault_memory.api.render import proposals as display
from vault_memory.base.dates import timestamp
from vault_memory.cli import terminal
from vault_memory.cli.app import App, Result, command, command_group, text_argument
from vault_memory.cli.commands.review_dialogue import edit_in_editor, walk_through
from vault_memory.history import masking
from vault_memory.learning.proposals import Change, Proposal, branches, decide
from vault_memory.learning.proposals.assessment import Assessment, assess
from vault_memory.learning.proposals.decide import Decision
from vault_memory.scanner.guard import Guard

_proposal_id = click.argument("proposal_id", metavar="ID")
_numbers = click.argument("numbers", metavar="[CHANGE]...", nargs=-1, type=int)


@command_group(
    "review",
    examples=[
        "vault-memory review",
        "vault-memory review show hkqmzd",
        "vault-memory review accept hkqmzd 1 3",
    ],
)
def review(app: App) -> None:
    """Accept, reject or edit proposed changes.

    In a terminal it asks about each change in turn. Elsewhere it lists what waits.
    """
    proposals = branches.waiting(app.store)
    if app.json or not (proposals and terminal.is_interactive() and sys.stdin.isatty()):
        _list(app)
        return
    for proposal in proposals:
        if not walk_through(app, proposal):
            break


@command("list", group=review, examples=["vault-memory review list --json"])
def list_proposals(app: App) -> None:
    """List the proposals that wait, oldest first."""
    _list(app)


@command(group=review, examples=["vault-memory review show hkqmzd"])
@_proposal_id
def show(app: App, proposal_id: str) -> None:
    """Show each change, its reason and what it would lose."""
    _show(app, branches.named(app.store, proposal_id))


@command(
    group=review, examples=["vault-memory review accept hkqmzd", "vault-memory review accept hkqmzd 1 3"]
)
@_proposal_id
@_numbers
def accept(app: App, proposal_id: str, numbers: tuple[int, ...]) -> None:
    """Apply a proposal, or some of its changes, as one commit."""
    outcome = decide.accept(app.store, app.caller(), proposal_id, numbers)
    refusal = {} if outcome.accepted else {"success": False, "error": "No change could be applied."}
    app.report(_outcome_fields(outcome) | refusal, [display.outcome_text(outcome)])


@command(group=review, examples=["vault-memory review reject hkqmzd", "vault-memory review reject hkqmzd 2"])
@_proposal_id
@_numbers
def reject(app: App, proposal_id: str, numbers: tuple[int, ...]) -> None:
    """Discard a proposal, or some of its changes, for good."""
    outcome = decide.reject(app.store, proposal_id, numbers)
    app.report(_outcome_fields(outcome), [display.outcome_text(outcome)])


@command(
    group=review,
    free_text=True,
    examples=[
        "vault-memory review edit hkqmzd 2",
        'vault-memory review edit hkqmzd 2 "Deploys are on Tuesdays"',
    ],
)
@_proposal_id
@click.argument("number", metavar="CHANGE", type=int)
@click.argument("text", required=False)
def edit(app: App, proposal_id: str, number: int, text: str | None) -> None:
    """Reword a change, which goes on waiting.

    TEXT may be - for standard input. Without it, your editor opens.
    """
    if text is None:
        _show(app, edit_in_editor(app.store, branches.named(app.store, proposal_id), number))
    else:
        _show(app, decide.edit(app.store, proposal_id, number, text_argument(text)))


def _list(app: App) -> None:
    guard = app.store.guard
    found = [assess(app.store, proposal) for proposal in branches.waiting(app.store)]
    result = {"count": len(found), "proposals": [_proposal_fields(one, guard) for one in found]}
    app.report(result, [display.list_text(found, guard, colour=True)])


def _show(app: App, proposal: Proposal) -> None:
    guard, assessment = app.store.guard, assess(app.store, proposal)
    app.report(
        _proposal_fields(assessment, guard),
        [terminal.fitted(display.proposal_text(assessment, guard, colour=True))],
    )


def _proposal_fields(assessment: Assessment, guard: Guard) -> Result:
    proposal = assessment.proposal
    return {
        "id": proposal.id,
        "title": masking.masked_line(proposal.title, guard),
        "created": timestamp(proposal.created),
        "warning": assessment.warning,
        "changes": [
            _change_fields(change, guard) | {"out_of_date": change.number in assessment.out_of_date}
            for change in proposal.changes
        ],
    }


def _change_fields(change: Change, guard: Guard) -> Result:
    return {
        "number": change.number,
        "kind": change.kind,
        "reason": masking.masked_line(change.reason, guard),
        "sources": [
            {
                "id": guard.safe_name(source.id),
                "path": guard.safe_name(source.path),
                "text": masking.content(source, guard),
            }
            for source in change.sources
        ],
        "text": change.result and masking.content(change.result, guard),
        "lost": display.lost_words(change, guard),
    }


def _outcome_fields(outcome: Decision) -> Result:
    return asdict(outcome) | {"held_back": [{"number": n, "reason": why} for n, why in outcome.held_back]}
