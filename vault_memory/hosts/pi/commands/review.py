"""/memory-review: a dialog for each change where Pi has dialogs, and subcommands anywhere."""

from collections.abc import Iterator

import click

from vault_memory.api import proposals
from vault_memory.api.render import proposals as render
from vault_memory.base.errors import VaultError
from vault_memory.base.text import printable
from vault_memory.hosts.pi.commands.request import Request, command
from vault_memory.hosts.pi.dialog import PiDialog

_USAGE = "Decide with /memory-review accept ID [CHANGE]... or reject ID [CHANGE]..."

_proposal_id = click.argument("proposal_id", metavar="ID")
_numbers = click.argument("numbers", metavar="[CHANGE]...", nargs=-1, type=int)


def review(request: Request) -> str:
    if request.text:
        commands = {"accept": _accept, "edit": _edit, "list": _list, "reject": _reject, "show": _show}
        return request.run_subcommand(commands, default="list")
    waiting = proposals.waiting(request.client).proposals
    if not waiting:
        return render.list_text(waiting)
    if request.conversation.has_dialogs:
        return "\n".join(_review_in_dialogs(request)) or "Nothing was decided."
    return "\n\n".join([*map(render.proposal_text, waiting), _USAGE])


def _review_in_dialogs(request: Request) -> Iterator[str]:
    for decision in proposals.review(request.conversation.client, PiDialog(request.conversation)):
        yield from filter(None, [render.decision_text(decision), *map(printable, decision.warnings)])


@command()
def _list(request: Request) -> str:
    found = proposals.waiting(request.client)
    return request.report(found, [render.list_text(found.proposals)])


@command()
@_proposal_id
def _show(request: Request, proposal_id: str) -> str:
    proposal = proposals.show(request.client, proposal_id)
    return request.report(proposal, [render.proposal_text(proposal)])


@command()
@_proposal_id
@_numbers
def _accept(request: Request, proposal_id: str, numbers: tuple[int, ...]) -> str:
    decision = proposals.accept(request.client, proposal_id, numbers)
    return request.report(decision, [render.decision_text(decision)])


@command()
@_proposal_id
@_numbers
def _reject(request: Request, proposal_id: str, numbers: tuple[int, ...]) -> str:
    decision = proposals.reject(request.client, proposal_id, numbers)
    return request.report(decision, [render.decision_text(decision)])


@command(free_text=True)
@_proposal_id
@click.argument("number", metavar="CHANGE", type=int)
@click.argument("text", required=False)
def _edit(request: Request, proposal_id: str, number: int, text: str | None) -> str:
    if text not in (None, "-"):
        proposal = proposals.edit(request.client, proposal_id, number, text or "")
    elif request.conversation.has_dialogs:
        proposal = proposals.edit_in_dialog(
            request.client, proposal_id, number, PiDialog(request.conversation)
        )
    else:
        raise VaultError("There is no editor here. Give the new text in quotes.")
    return request.report(proposal, [render.proposal_text(proposal)])
