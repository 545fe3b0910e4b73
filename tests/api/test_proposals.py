"""The review, driven by a scripted `Dialog`."""

import click

from tests.history.support import store_of
from tests.learning.proposals.support import added, suggest, texts
from tests.support import made_up_token
from vault_memory.api import proposals
from vault_memory.api.client import Caller, Client


class ScriptedDialog:
    """Answers each question with the next of `answers`, or with its result if it is a function."""

    def __init__(self, *answers):
        self.answers, self.steps = list(answers), []

    def decide(self, step, actions):
        self.steps.append(step)
        word = self._next()
        return next((action for action in actions if action.word == word), None)

    def confirm(self, question, details=""):
        return self._next()

    def edit(self, name, text, save):
        return save(self._next())

    def _next(self):
        answer = self.answers.pop(0)
        return answer() if callable(answer) else answer


def client_of(vault):
    return Client(store_of(vault), Caller(actor="test", cwd=vault.path))


def rewrites(vault, *originals):
    return suggest(vault, *(([entry], f"{entry.text}!") for entry in added(vault, *originals)))


def test_a_proposals_answers_become_one_decision_and_cancelling_keeps_them(vault):
    rewrites(vault, "One", "Two", "Three", "Four")
    [decision] = proposals.review(client_of(vault), ScriptedDialog("yes", "no", "skip", None))
    assert (decision.accepted, decision.rejected, decision.waiting) == ((1,), (2,), (3, 4))
    assert texts(vault) == ["Four", "One!", "Three", "Two"]


def test_a_refused_edit_is_explained_with_the_same_step(vault):
    rewrites(vault, "One")
    dialog = ScriptedDialog("edit", made_up_token(), "edit", "Uno", "yes")
    list(proposals.review(client_of(vault), dialog))
    assert ["Blocked" in step.text for step in dialog.steps] == [False, True, False]
    assert "{+Uno+}" in click.unstyle(dialog.steps[-1].text)
    assert texts(vault) == ["Uno"]


def test_an_edit_keeps_its_place_when_another_process_decides_an_earlier_change(vault):
    client, proposal = client_of(vault), rewrites(vault, "One", "Two")

    def reject_the_first_then_type():
        proposals.reject(client, proposal.id, [1])
        return "Dos"

    list(proposals.review(client, ScriptedDialog("skip", "edit", reject_the_first_then_type, "yes")))
    assert texts(vault) == ["Dos", "One"]


def test_accepting_the_rest_of_a_mass_deletion_needs_confirmation(vault):
    suggest(vault, (added(vault, "One", "Two", "Three"), None))
    dialog = ScriptedDialog("accept all", False, "no", "accept all", True)
    [decision] = proposals.review(client_of(vault), dialog)
    assert (decision.rejected, decision.accepted) == ((1,), (2, 3))
