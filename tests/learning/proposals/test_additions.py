from datetime import UTC, datetime

import pytest

from tests.history.support import files, store_of
from tests.learning.proposals.support import accept, texts
from tests.support import cli, cli_json, configure, git, holds_anywhere, made_up_token
from vault_memory import Vault
from vault_memory.learning.proposals import Addition, Support, propose_additions, waiting
from vault_memory.store.caller import Caller

SAID = datetime(2026, 3, 1, 12, tzinfo=UTC)


def offer(vault, text, quote="we weigh in grams", *, target="memory", session="talk-9", cwd=None, into=None):
    caller = Caller(actor="pi-review", cwd=cwd or vault.path, session=session)
    support = Support("user", 4, quote)
    addition = Addition(caller=caller, target=target, text=text, said=SAID, support=support, reason="Why.")
    return propose_additions(store_of(vault), caller, "New memories", [addition], into=into)


def test_an_addition_shows_its_source_and_keeps_it_through_an_edit(vault):
    before = files(vault)
    proposal = offer(vault, "Harvests are weighed in grams")
    assert files(vault) == before
    shown = cli("review", "show", proposal.id).stdout
    for part in ("1 addition", "conversation talk-9 · turn 4 · 2026-03-0", "You: “we weigh in grams”"):
        assert part in shown
    (change,) = cli_json("review", "edit", proposal.id, "1", "Pears are weighed in grams")["changes"]
    assert (change["kind"], change["sources"], change["addition"]["turn"]) == ("add", [], 4)

    commit = accept(vault, proposal).commit
    (entry,) = vault.entries()
    assert (entry.text, entry.id) == ("Pears are weighed in grams", change["addition"]["id"])
    assert (entry.source, entry.session, entry.created) == ("pi-review", "talk-9", SAID)
    assert "we weigh" not in git(vault.path, "log", "HEAD")  # the quotation is never synced
    assert cli("undo", commit).returncode == 0
    assert texts(vault) == []


def test_a_new_project_is_recorded_on_acceptance_and_a_full_core_tier_overflows(home, vault, tmp_path):
    configure(home, "projectCharLimit = 40")
    git(tmp_path, "init", "orchard")
    git(tmp_path / "orchard", "remote", "add", "origin", "https://example.com/farm/orchard.git")
    where = {"target": "project", "cwd": tmp_path / "orchard"}
    proposal = offer(vault, "Harvests are weighed in grams", **where)
    offer(vault, "Invoices go out every March", "in March", session="talk-10", into=proposal.id, **where)
    assert not (vault.path / "projects" / "orchard").exists()
    for number in (1, 2):
        accept(vault, proposal, number)
    (tmp_path / "orchard").rename(tmp_path / "renamed")
    found = Vault.open(home, cwd=tmp_path / "renamed").add("Pears ripen late", target="project").entry
    assert found.project == "orchard"
    assert {entry.session for entry in vault.entries() if entry.tier == "extended"} >= {"talk-10"}


def test_what_waits_or_was_rejected_is_not_proposed_again(vault):
    proposal = offer(vault, "Harvests are weighed in grams")
    assert offer(vault, "The harvest is always weighed in grams.", "grams!", session="talk-10") is None
    assert cli("review", "reject", proposal.id).returncode == 0
    assert offer(vault, "Harvests are weighed in grams.", "grams!", session="talk-10") is None
    assert offer(vault, "The unit of weight is the gram") is None
    assert offer(vault, "Invoices go out every March", "in March")


def test_an_addition_that_was_saved_meanwhile_is_held_back(vault):
    proposal = offer(vault, "Harvests are weighed in grams")
    vault.add("Harvests are weighed in grams")
    assert "says this already" in cli("review", "show", proposal.id).stdout
    assert accept(vault, proposal).held_back
    assert len(texts(vault)) == 1


def test_a_secret_in_the_text_or_the_quotation_is_not_proposed(home, vault):
    assert offer(vault, f"The token is {made_up_token()}") is None
    assert offer(vault, "There is a token", f"it is {made_up_token()}") is None
    assert not holds_anywhere(home, made_up_token())


@pytest.mark.parametrize("purged", ["the addition", "an entry from its conversation", "the quoted words"])
def test_a_purge_reaches_an_addition(home, vault, purged):
    proposal = offer(vault, "A deal closes in May", "the quokka merger closes in May")
    offer(vault, "Invoices go out every March", "in March", session="talk-10")
    saved = Vault.open(home, session="talk-9").add("The merger is confidential").entry
    if purged == "the quoted words":
        done = cli("purge", "--secret", "--yes", stdin="quokka merger")
    else:
        done = cli("purge", proposal.changes[0].result.id if purged == "the addition" else saved.id, "--yes")
    assert done.returncode == 0, done.stderr
    assert [one.changes[0].text for one in waiting(store_of(vault))] == ["Invoices go out every March"]
    assert not holds_anywhere(home, "quokka")
