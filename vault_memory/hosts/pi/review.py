"""/memory-consolidate, which proposes changes, and /memory-review, where a person decides them."""

from collections.abc import Iterator

from vault_memory.api.render import proposals
from vault_memory.base.errors import VaultError
from vault_memory.base.text import printable
from vault_memory.history import masking
from vault_memory.hosts.pi import run_cli
from vault_memory.hosts.pi.conversation import PiConversation
from vault_memory.learning.proposals import Change, branches, decide
from vault_memory.learning.proposals.assessment import Assessment, assess
from vault_memory.memory.entries import validation
from vault_memory.store import Store, projects
from vault_memory.store.format.entry import TARGETS
from vault_memory.store.read.catalog import Scope

_ACCEPT, _REJECT, _EDIT, _SKIP = "Accept", "Reject", "Edit", "Skip"
_ACCEPT_REST, _REJECT_REST = "Accept all the rest", "Reject all the rest"


def news(store: Store) -> tuple[set[str], str]:
    """The ids of the proposals that wait, and a line that says so."""
    line = (branches.announcement(store) or "").replace("`vault-memory review`", "/memory-review")
    return {proposal.id for proposal in branches.waiting(store)}, line


def consolidate(chat: PiConversation, target: str) -> str:
    """Other projects' memory is kept from this conversation's model."""
    from vault_memory.learning import usage
    from vault_memory.learning.consolidation import run
    from vault_memory.learning.model.client import ModelClient

    store, project = chat.store, projects.current(chat.store, chat.caller)
    scope = Scope(
        targets=(validation.choice(target, "target", TARGETS),) if target else None,
        projects=(None, project.name) if project else (None,),
    )
    folders = [tally.folder for tally in store.read(lambda view: view.catalog.tallies(scope))]
    model = ModelClient.find(store.home, store.config, chat.ask_model, chat.print_mode())
    outcomes = run.on_request(store, chat.caller, folders, model)

    made = [assess(store, outcome.proposal) for outcome in outcomes if outcome.proposal]
    lines = [
        proposals.list_text(made, store.guard, colour=chat.is_terminal) if made else "Nothing new to propose."
    ]
    if skipped := [reason for outcome in outcomes for reason in outcome.skipped]:
        lines.append(printable(usage.skipped(skipped)))
    lines += (printable(f"{one.error} Only duplicates were looked for.") for one in outcomes if one.error)
    return "\n".join(filter(None, [*lines, news(store)[1]]))


def review(chat: PiConversation, text: str) -> str:
    if text:
        return run_cli.run(chat, "review", *run_cli.words(text))
    store = chat.store
    waiting = [assess(store, proposal) for proposal in branches.waiting(store)]
    if not waiting:
        return "No proposal is waiting."
    if chat.has_dialogs:
        return "\n".join(_walk(chat, waiting)) or "Nothing was decided."
    shown = (proposals.proposal_text(assessment, store.guard, colour=False) for assessment in waiting)
    return "\n\n".join([*shown, "Decide with /memory-review accept ID [CHANGE]... or reject ID [CHANGE]..."])


def _walk(chat: PiConversation, waiting: list[Assessment]) -> Iterator[str]:
    """Ask about each change, and apply a proposal's answers together. Cancelling keeps those so far."""
    for assessment in waiting:
        proposal, answers = assessment.proposal, dict[int, str | None]()
        answer: str | None = _SKIP
        for change in proposal.changes:
            if answer not in (None, _ACCEPT_REST, _REJECT_REST):
                answer = _ask_about(chat, assessment, change)
            answers[change.number] = answer
        if rejected := [number for number, said in answers.items() if said in (_REJECT, _REJECT_REST)]:
            yield proposals.outcome_text(decide.reject(chat.store, proposal.id, rejected)).split("\n")[0]
        if accepted := [number for number, said in answers.items() if said in (_ACCEPT, _ACCEPT_REST)]:
            outcome = decide.accept(chat.store, chat.caller, proposal.id, accepted)
            yield proposals.outcome_text(outcome).replace("vault-memory undo", "/memory-undo")
            yield from map(printable, outcome.warnings)
        if answer is None:
            return


def _ask_about(chat: PiConversation, assessment: Assessment, change: Change) -> str | None:
    guard, changes, trouble = chat.store.guard, assessment.proposal.changes, ""
    place = changes.index(change) + 1
    options = [
        _ACCEPT,
        _REJECT,
        _EDIT,
        _SKIP,
        *([_ACCEPT_REST, _REJECT_REST] if place < len(changes) else []),
    ]
    while True:
        heading = proposals.heading_text(assessment, guard, colour=chat.is_terminal)
        shown = proposals.change_text(assessment, change, guard, colour=chat.is_terminal)
        chat.say("\n\n".join(filter(None, (heading, shown, trouble))))
        answer = chat.select(f"Change {place} of {len(changes)}", options)
        if answer == _EDIT:
            try:
                assessment, trouble = _edited(chat, assessment, change), ""
                [change] = assessment.proposal.chosen([change.number])
            except VaultError as error:
                trouble = f"The change is as it was. {printable(str(error))}"
        elif (
            answer != _ACCEPT_REST
            or not assessment.warning
            or chat.confirm("Accept the rest?", assessment.warning)
        ):
            return answer


def _edited(chat: PiConversation, assessment: Assessment, change: Change) -> Assessment:
    offered = masking.content(change.result or change.sources[0], chat.store.guard)
    text = (chat.edit(f"The text of change {change.number}", offered) or "").strip()
    if text in ("", offered):
        return assessment
    return assess(chat.store, decide.edit(chat.store, assessment.proposal.id, change.number, text))
