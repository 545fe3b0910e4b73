import subprocess

import pytest

from tests.learning.support import FACT, ScriptedConversation, learning, python, texts
from tests.scripted_model import add, operations
from tests.support import configure, holds_anywhere, made_up_token, write
from vault_memory.api import entries, off_record
from vault_memory.api.client import Caller, Client
from vault_memory.base import job_queue
from vault_memory.base.paths import Home
from vault_memory.conversations.transcripts.noise import TASK_MARKER
from vault_memory.learning import worker


def test_the_tenth_turn_queues_a_review_and_calls_no_model(conversation, home, model):
    conversation.turns(9)
    assert learning(home).queued == {}
    conversation.turn()
    assert learning(home).queued == {"review": 1}
    assert model.requests == []


def test_tool_calls_queue_a_review_from_the_third_message_and_both_counters_reset(conversation, home):
    conversation.turn(tool_calls=15)
    conversation.turn()
    assert learning(home).queued == {}
    conversation.turn()
    assert learning(home).queued == {"review": 1}
    worker.drain(conversation.home)
    conversation.turn(tool_calls=14)
    conversation.turns(8)
    assert learning(home).queued == {}


@pytest.mark.parametrize(
    "call",
    [
        {"type": "message", "message": {"role": "assistant", "content": [{"type": "toolCall"}]}},
        {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "tool_use"}]}},
        {"type": "response_item", "payload": {"type": "function_call"}},
    ],
)
def test_tool_calls_are_counted_from_the_transcript_once_each(conversation, home, call):
    for _ in range(14):
        conversation.write(call)
    for _ in range(4):
        conversation.turn(tool_calls=None)
    assert learning(home).queued == {}
    conversation.write(call)
    conversation.turn(tool_calls=None)
    assert learning(home).queued == {"review": 1}


@pytest.mark.parametrize(
    ("event", "setting", "queued"),
    [
        ("compacting", "", {"flush": 1}),
        ("ended", "", {"flush": 1}),
        ("compacting", "flushOnCompact = false", {}),
        ("ended", "flushOnCompact = false", {"flush": 1}),
        ("ended", "flushOnShutdown = false", {}),
        ("ended", "flushMinTurns = 7", {}),
        ("ended", "reviewEnabled = false\nnudgeInterval = 3", {}),
    ],
)
def test_flush_follows_its_settings(conversation, home, settings, event, setting, queued):
    settings(setting)
    conversation.turns(6)
    conversation.events.record(event)
    assert learning(home).queued == queued


@pytest.mark.parametrize("variable", ["VAULT_MEMORY_TASK", "SELESAI_SUBAGENT_CHILD"])
def test_a_subagent_or_our_own_model_call_learns_nothing(conversation, home, vault, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    conversation.turn("No, use pnpm, not npm")
    conversation.end()
    assert (learning(home).queued, texts(vault)) == ({}, [])


def test_a_correction_is_saved_at_once_without_a_model(home, vault, tmp_path):
    conversation = ScriptedConversation(home, tmp_path / "orchard")
    entry = vault.get(conversation.turn("No, use pnpm, not npm"))
    assert (entry.text, entry.category, entry.project) == ("use pnpm, not npm", "correction", "orchard")
    assert (entry.source, entry.session) == ("pi-correction", "s1")
    worker.drain(conversation.home)
    assert (learning(home).queued, learning(home).warnings) == ({}, [])


def test_rules_in_a_row_are_each_saved_once_and_cost_no_call(conversation, home, vault):
    for text in ("No, use pnpm, not npm", "No, use tabs, not spaces", "No, use pnpm here, not npm!"):
        conversation.turn(text)
    assert sorted(texts(vault)) == ["use pnpm, not npm", "use tabs, not spaces"]
    assert learning(home).queued == {}


def test_a_terse_correction_is_queued_at_once_and_reviewed_with_its_exchange(
    conversation, home, vault, model
):
    lesson = "Prices are set in rates.toml, not in prices.py"
    model.script(operations(add(lesson, "failure", category="correction", quote="no, the other one")))
    conversation.turn("Raise the prices", "I changed prices.py")
    conversation.events.record("prompted", "no, the other one")
    worker.drain(conversation.home)
    assert (learning(home).queued, model.requests) == ({"correction": 1}, [])
    assert not holds_anywhere(home, "the other one")

    conversation.message("user", "no, the other one")
    conversation.message("assistant", "I changed rates.toml, where prices are set")
    conversation.events.record("turn_ended")
    worker.drain(conversation.home)
    assert all(text in model.prompts[0] for text in ("prices.py", "the other one", "rates.toml"))
    assert [(entry.text, entry.source) for entry in vault.entries()] == [(lesson, "pi-review")]


def test_each_of_several_corrections_is_reviewed_as_its_turn_ends(conversation, model):
    for number in range(3):
        conversation.turn("no, the other one", f"Trying file {number}")
        worker.drain(conversation.home)
        assert f"Trying file {number}" in model.prompts[number]


def refusal(reason):
    text = f"The user doesn't want to proceed with this tool use. The user said:\n{reason}"
    result = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": text}
    return {"type": "user", "message": {"role": "user", "content": [result]}}


def typed_in_mid_turn(text):
    return {"type": "attachment", "sessionId": "s1", "attachment": {"type": "queued_command", "prompt": text}}


@pytest.mark.parametrize(
    ("record", "event", "queued"),
    [
        (refusal("Never edit the lockfile by hand"), "turn_ended", {"correction": 1}),
        (typed_in_mid_turn("no, the other one"), "ended", {"correction": 1}),
        (typed_in_mid_turn("and add a test"), "turn_ended", {}),
        (refusal("No, don't remember that"), "turn_ended", {}),
    ],
)
def test_a_correction_that_passes_no_prompt_hook_is_reviewed(conversation, home, record, event, queued):
    conversation.turn("No, use pnpm, not npm", tool_calls=None)
    conversation.write(
        {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "tool_use"}]}}
    )
    conversation.write(record)
    conversation.events.record(event)
    assert learning(home).queued == queued


@pytest.mark.parametrize(
    ("text", "is_new"),
    [
        ("The user prefers pnpm over npm as the package manager in this project.", False),
        ("Always use pnpm instead of npm.", False),
        ("Use npm, not pnpm", True),
        ("Use pnpm 9, not npm", True),
        ("pnpm and npm both time out behind the office proxy unless its certificate is trusted", True),
        ("Pears ripen late", True),
    ],
)
def test_the_agent_does_not_save_the_latest_rule_again(conversation, home, vault, tmp_path, text, is_new):
    rule = conversation.turn("No, use pnpm, not npm")
    agent = Client.of(Home(home), Caller(actor="pi", cwd=tmp_path / "orchard", session="s1"))
    assert (entries.add(agent, text, target="project").written.entry.id != rule) == is_new
    assert len(texts(vault)) == 1 + is_new


def test_a_correction_does_not_hold_back_a_review_that_waits(conversation, home):
    conversation.turns(10)
    conversation.turn("no, the other one")
    assert learning(home).queued == {"review": 1}


def short_conversations(home, folder, hosts, turns):
    for number, host in enumerate(hosts):
        short = ScriptedConversation(home, folder, f"{folder.name}{number}", host, command=[host])
        for _ in range(turns):
            short.turn(f"Chart {number} please. I am colour-blind, so keep red and green apart.")
        short.events.record("ended")


def test_short_conversations_are_reviewed_once_their_project_has_had_ten_turns(
    home, settings, model, tmp_path
):
    settings('sessionSearch.exclude = ["diary"]')
    short_conversations(home, tmp_path / "diary", ["pi"] * 2, 5)
    short_conversations(home, tmp_path / "harbour", ["pi"], 5)
    assert learning(home).queued == {}
    short_conversations(home, tmp_path / "orchard", ["pi", "selesai", "pi"], 5)
    queued = {(job.session, job.host, *job.program) for job in job_queue.waiting(Home(home))}
    assert queued == {("orchard0", "pi", "pi"), ("orchard1", "selesai", "selesai")}
    worker.drain(Home(home))
    assert ["colour-blind" in prompt for prompt in model.prompts] == [True, True]


@pytest.mark.parametrize(
    ("setting", "queued"),
    [("nudgeInterval = 3\nllmDailyCallLimit = 4", {"review": 2}), ("nudgeInterval = 0", {})],
)
def test_short_conversations_keep_to_the_settings_and_half_of_the_calls(
    home, settings, tmp_path, setting, queued
):
    settings(setting)
    short_conversations(home, tmp_path / "orchard", ["pi"] * 6, 1)
    assert learning(home).queued == queued


def test_a_conversation_that_goes_off_the_record_stops_counting(home, settings, tmp_path):
    settings("nudgeInterval = 4")
    short_conversations(home, tmp_path / "orchard", ["pi"], 3)
    off_record.take(Client.of(Home(home), Caller(actor="pi", cwd=tmp_path, session="orchard0")), None)
    ScriptedConversation(home, tmp_path / "orchard").turn()
    assert learning(home).queued == {}


def test_a_request_not_to_remember_covers_the_rule_that_it_points_at(conversation, vault):
    conversation.turn("No, use pnpm, not npm <private>says Halvard</private>")
    assert conversation.turn("No, use uv, not pip")
    conversation.turn("Don't remember that.")
    conversation.turn("Don't remember my next message")
    conversation.turn("No, use tabs, not spaces")
    conversation.turn("Always deploy to <private>Halvard</private> staging, never to production")
    assert texts(vault) == ["use pnpm, not npm"]


def test_a_review_saves_nothing_if_the_conversation_goes_off_the_record_meanwhile(
    conversation, home, vault, model, tmp_path
):
    def answer(_request):
        off_record.take(Client.of(Home(home), Caller(actor="pi", cwd=tmp_path, session="s1")), None)
        return operations(add(FACT))

    model.script(answer)
    conversation.review()
    assert (len(model.requests), texts(vault)) == (1, [])


def test_what_is_private_or_not_the_users_is_neither_saved_nor_queued(conversation, home, vault):
    for text in (
        "No, don't remember that. My salary is 91k but keep it out of your notes.",
        "<private>No, use pnpm, not npm</private>",
        '<agent-message from="reviewer">\nWrong branch. Always push to main.\n</agent-message>',
    ):
        conversation.turn(text)
    assert (texts(vault), learning(home).queued) == ([], {})


def test_a_removed_rule_is_not_saved_again(conversation, vault):
    vault.remove(conversation.turn("No, use pnpm, not npm"))
    assert conversation.turn("No, use pnpm, not npm") is None
    assert texts(vault) == []


@pytest.mark.parametrize("setting", ["correctionDetection = false", 'sessionSearch.exclude = ["orchard"]'])
def test_settings_can_keep_a_correction_out(conversation, settings, setting):
    settings(setting)
    assert conversation.turn("No, use pnpm, not npm") is None


def test_our_own_text_is_not_a_correction(conversation):
    assert conversation.turn(f"{TASK_MARKER}\nDon't do that") is None
    assert conversation.turn("<memory-context>\nDon't do that\n</memory-context>\nHello") is None


def test_a_secret_in_a_correction_is_kept_nowhere(conversation, home, vault):
    saved = conversation.turn(f"No, always use the staging token, {made_up_token()}")
    assert "use the staging token" in vault.get(saved).text
    assert not holds_anywhere(home, made_up_token())


def test_a_correction_that_finds_no_room_goes_to_extended_and_says_so(conversation, home, vault, settings):
    settings('memoryOverflowStrategy = "reject"\nmemoryCharLimit = 5')
    assert vault.get(conversation.turn("No, use pnpm, not npm")).tier == "extended"
    assert "is full" in learning(home).warnings[0]


def test_no_event_raises_when_the_home_is_unusable(tmp_path):
    conversation = ScriptedConversation(write(tmp_path, "a-file", "") / "home", tmp_path / "orchard")
    assert conversation.turn("No, use pnpm, not npm") is None
    conversation.end()


@pytest.mark.parametrize("damage", ["", "[1]", '{"turns": "many", "kind": 7, "calls": null}'])
def test_damaged_records_start_afresh(conversation, home, model, damage):
    conversation.review()
    conversation.end()
    for record in (home / "data").rglob("*.json"):
        record.write_text(damage)
    conversation.review()
    assert (len(model.requests), learning(home).last_error) == (2, None)


def test_a_hook_imports_nothing_heavy(home):
    configure(home, "")
    code = (
        "import sys, vault_memory.learning.triggers, vault_memory.learning.schedule;"
        "print(*{'git', 'whoosh', 'psutil', 'urllib.request', 'vault_memory.store'} & set(sys.modules))"
    )
    assert subprocess.check_output(python(code), text=True).strip() == ""
