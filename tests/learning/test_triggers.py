import subprocess

import pytest

from tests.learning.support import ScriptedConversation, learning, python, texts
from tests.support import configure, holds_anywhere, made_up_token, write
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
