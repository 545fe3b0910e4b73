"""Going through a proposal with a person at a terminal."""

import tempfile
from dataclasses import replace
from pathlib import Path

import click

from vault_memory.api.render import proposals
from vault_memory.base.errors import VaultError
from vault_memory.base.text import decode, printable, trimmed
from vault_memory.cli import terminal
from vault_memory.cli.app import App
from vault_memory.cli.editor import open_in_editor
from vault_memory.history import masking
from vault_memory.learning.proposals import Proposal, decide
from vault_memory.learning.proposals.assessment import Assessment, assess
from vault_memory.store import Store

_ANSWERS = {
    "y": "accept this change",
    "n": "reject it, for good",
    "e": "edit its text",
    "s": "skip it for now",
    "a": "accept it and the rest of this proposal",
    "r": "reject it and the rest of this proposal",
    "q": "quit, keeping the answers so far",
}
_SPELT_OUT = {"yes": "y", "no": "n", "edit": "e", "skip": "s", "quit": "q"}
_PROMPT = "[y]es [n]o [e]dit [s]kip [a]ccept all [r]eject all [q]uit ?"


def walk_through(app: App, proposal: Proposal) -> bool:
    """Ask about each change, then apply the answers together. Tell whether to go on to the next proposal."""
    store = app.store
    assessment = assess(store, proposal)
    terminal.say(proposals.heading_text(assessment, store.guard, colour=True))
    numbers = [change.number for change in proposal.changes]
    accepted: list[int] = []
    rejected: list[int] = []
    answer = ""
    for position, number in enumerate(numbers):
        answer, assessment = _ask_about(store, assessment, number, f"({position + 1}/{len(numbers)})")
        covered = numbers[position:] if answer in "ar" else [number]
        accepted += covered if answer in "ya" else []
        rejected += covered if answer in "nr" else []
        if answer in "arq":
            break

    terminal.say("")
    if rejected:
        outcome = decide.reject(store, proposal.id, rejected)
        terminal.say(proposals.outcome_text(replace(outcome, waiting=()) if accepted else outcome))
    if accepted:
        outcome = decide.accept(store, app.caller(), proposal.id, accepted)
        app.report({"warnings": outcome.warnings}, [proposals.outcome_text(outcome)])
    if not (accepted or rejected):
        terminal.say(f"{proposal.id} goes on waiting.")
    return answer != "q"


def edit_in_editor(store: Store, proposal: Proposal, number: int) -> Proposal:
    [change] = proposal.chosen([number])
    offered = masking.content(change.result or change.sources[0], store.guard)
    with tempfile.TemporaryDirectory(prefix="vault-memory-") as folder:
        draft = Path(folder, f"change-{number}.md")
        draft.write_text(f"{offered}\n", encoding="utf-8")
        while True:
            open_in_editor(draft)
            try:
                text = trimmed(decode(draft.read_bytes(), "it"))
                if text in ("", offered):
                    return proposal
                return decide.edit(store, proposal.id, number, text)
            except VaultError as error:
                if not (terminal.is_interactive() and click.confirm(f"{printable(str(error))}\nEdit again?")):
                    raise


def _ask_about(store: Store, assessment: Assessment, number: int, progress: str) -> tuple[str, Assessment]:
    """Show a change until there is an answer for it. Editing gives a new assessment."""
    while True:
        [change] = assessment.proposal.chosen([number])
        terminal.say(
            "\n" + terminal.fitted(proposals.change_text(assessment, change, store.guard, colour=True))
        )
        answer = _answer(progress)
        if answer == "e":
            try:
                assessment = assess(store, edit_in_editor(store, assessment.proposal, number))
            except VaultError as error:
                terminal.note(f"The change is as it was. {printable(str(error))}")
        elif (
            answer != "a" or not assessment.warning or click.confirm(f"{assessment.warning} Accept the rest?")
        ):
            return answer, assessment


def _answer(progress: str) -> str:
    while True:
        typed = click.prompt(f"{progress} {_PROMPT}", default="?", show_default=False, prompt_suffix=" ")
        answer = str(typed).strip().lower()
        if answer := _SPELT_OUT.get(answer, answer if answer in _ANSWERS else ""):
            return answer
        for letter, meaning in _ANSWERS.items():
            terminal.say(terminal.dim(f"  {letter}  {meaning}"))
