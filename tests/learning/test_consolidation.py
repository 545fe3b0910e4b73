import json

import pytest

from tests.learning.support import learning, let_pauses_pass, waiting
from tests.scripted_model import Http, add, operations
from tests.support import cli, cli_json, configure, git, write
from vault_memory.learning import worker
from vault_memory.paths import Home


def note(vault, entry_id, text, folder="memory", more=""):
    write(vault.path, f"{folder}/{entry_id}.md", f"---\nid: {entry_id}\n{more}---\n{text}\n")


def proposed(home):
    return [
        (sorted(source.id for source in change.sources), change.text)
        for proposal in waiting(home)
        for change in proposal.changes
    ]


def test_without_a_model_only_true_duplicates_are_merged(home, vault):
    notes = {
        "a1": "The user prefers pnpm",
        "a2": "The user prefers pnpm for installs",
        "b1": "The server listens on port 80",
        "b2": "The server listens on port 81",
        "c1": "Indent with tabs, not spaces",
        "c2": "Indent with spaces, not tabs",
        "d1": "Deploy the shop on Fridays",
        "d2": "Never deploy the shop on Fridays",
    }
    for entry_id, text in notes.items():
        note(vault, entry_id, text)
    note(vault, "a3", notes["a1"], "memory/extended")
    note(vault, "a4", notes["a1"], more="pinned: true\n")
    note(vault, "a5", notes["a1"], "user")
    (made,) = cli_json("consolidate")["proposals"]
    assert (made["title"], made["change_count"]) == ("Consolidate memory", 1)
    assert proposed(home) == [(["a1", "a2", "a3"], notes["a2"])]
    assert "Nothing new" in cli("consolidate").stdout
    assert len(waiting(home)) == 1


def test_an_empty_vault_has_nothing_to_propose(home, settings, model):
    assert cli_json("consolidate")["proposals"] == []
    assert model.requests == []


@pytest.mark.parametrize(
    "merge",
    [
        [{"action": "replace", "ids": ["a", "b"], "content": "Tests run with pytest, in parallel"}],
        [
            {"action": "replace", "id": "a", "content": "Tests run with pytest, in parallel"},
            {"action": "remove", "id": "b"},
        ],
        [
            {"action": "remove", "target": "memory", "old_text": "pytest"},
            {"action": "remove", "target": "memory", "old_text": "parallel"},
            add("Tests run with pytest, in parallel"),
        ],
    ],
)
def test_a_merge_is_one_change_however_the_model_spells_it(home, vault, settings, model, merge):
    for entry_id, text in {
        "a": "Tests run with pytest",
        "b": "Tests run in parallel",
        "c": "CI is down",
    }.items():
        note(vault, entry_id, text)
    cli("commit")
    head = git(vault.path, "rev-parse", "main")
    model.script(operations(*merge, {"action": "remove", "id": "c", "reason": "It was temporary"}))
    assert cli_json("consolidate")["warnings"] == []
    assert proposed(home) == [(["a", "b"], "Tests run with pytest, in parallel"), (["c"], None)]
    assert waiting(home)[0].changes[1].reason == "It was temporary"
    assert git(vault.path, "rev-parse", "main") == head


def test_inventions_unknown_ids_and_pinned_entries_are_left_out(home, vault, settings, model):
    note(vault, "a", "Tests run with pytest", more="pinned: true\n")
    note(vault, "b", "CI is down")
    merge = {"action": "replace", "ids": ["b", "x"], "content": "CI"}
    model.script(operations(add("Out of thin air"), {"action": "remove", "id": "a"}, merge))
    assert "Skipped 3 operations" in cli_json("consolidate")["warnings"][0]
    assert waiting(home) == []


def test_past_the_context_related_entries_travel_together(home, vault, settings, model):
    settings("llmContextTokens = 2000")
    for number in range(30):
        note(vault, f"a{number}", f"subject{number} thing{number} early{number}")
        note(vault, f"b{number}", f"subject{number} thing{number} late{number}", "memory/extended")

    def retire_the_early(request):
        shown = {json.loads(line)["id"] for line in request.prompt.splitlines() if line.startswith('{"id"')}
        return operations(*({"action": "remove", "id": "a" + name[1:]} for name in shown if name[0] == "b"))

    model.script(retire_the_early)
    assert [made["change_count"] for made in cli_json("consolidate")["proposals"]] == [30]
    assert len(model.requests) > 1
    assert max(map(len, model.prompts)) < 2000 * 3 // 2 + 100


def test_a_failing_model_is_reported_and_duplicates_are_still_proposed(home, vault, settings, model):
    model.script(Http(500))
    for folder in ("memory", "user"):
        note(vault, f"{folder}1", f"The {folder} tests run with pytest", folder)
        note(vault, f"{folder}2", f"The {folder} tests run with pytest.", folder)
    result = cli_json("consolidate")
    assert (result["success"], len(result["proposals"]), len(model.requests)) == (False, 2, 1)
    assert "HTTP 500" in result["error"]


def test_filters_and_no_model(home, vault, settings, model):
    for folder in ("memory", "user"):
        note(vault, f"{folder}1", f"The {folder} tests run with pytest", folder)
        note(vault, f"{folder}2", f"The {folder} tests run with pytest.", folder)
    made = cli_json("consolidate", "--target", "user", "--no-model")["proposals"]
    assert ([one["title"] for one in made], model.requests) == (["Consolidate user"], [])


def overflow(vault):
    assert any(vault.add(text).moved for text in ("Tests run with pytest", "Tests run with pytest today"))


def test_a_full_core_tier_is_consolidated_with_a_cooldown(home, vault):
    configure(home, "memoryCharLimit = 30")
    overflow(vault)
    assert (learning(home).queued, waiting(home)) == ({"consolidate": 1}, [])
    worker.drain(Home(home))
    assert (learning(home).queued, len(waiting(home))) == ({}, 1)

    for text in ("Pears ripen in autumn", "Pears ripen in late autumn"):
        vault.add(text)
    worker.drain(Home(home))
    assert learning(home).queued == {"consolidate": 1}
    configure(home, "overflowGraceMs = 0")
    worker.drain(Home(home))
    assert (learning(home).queued, len(waiting(home))) == ({}, 1)


@pytest.mark.parametrize("warn", [True, False])
def test_a_failed_automatic_consolidation_warns_if_asked_and_is_tried_again(
    home, vault, settings, model, warn
):
    settings(
        f"memoryCharLimit = 30\noverflowGraceMs = 0\nautoConsolidationWarnOnFailure = {json.dumps(warn)}"
    )
    model.script(Http(500), operations())
    vault.add("Tests run with pytest")
    vault.add("Pears ripen in autumn")
    worker.drain(Home(home))
    assert bool(learning(home).warnings) == warn
    let_pauses_pass(home)
    worker.drain(Home(home))
    assert (len(model.requests), learning(home).queued, waiting(home)) == (2, {}, [])
