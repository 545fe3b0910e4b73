import subprocess

import pytest

from tests.learning.support import Chat, learning, python, texts
from tests.scripted_model import add, operations
from tests.support import configure, holds_anywhere, made_up_token, write
from vault_memory.conversations.transcripts.noise import TASK_MARKER
from vault_memory.learning import worker


def test_the_tenth_turn_queues_a_review_and_calls_no_model(chat, home, model):
    chat.turns(9)
    assert learning(home).queued == {}
    chat.turn()
    assert learning(home).queued == {"review": 1}
    assert model.requests == []


def test_tool_calls_queue_a_review_from_the_third_message_and_both_counters_reset(chat, home):
    chat.turn(tool_calls=15)
    chat.turn()
    assert learning(home).queued == {}
    chat.turn()
    assert learning(home).queued == {"review": 1}
    worker.drain(chat.home)
    chat.turn(tool_calls=14)
    chat.turns(8)
    assert learning(home).queued == {}


@pytest.mark.parametrize(
    "call",
    [
        {"type": "message", "message": {"role": "assistant", "content": [{"type": "toolCall"}]}},
        {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "tool_use"}]}},
        {"type": "response_item", "payload": {"type": "function_call"}},
    ],
)
def test_tool_calls_are_counted_from_the_transcript_once_each(chat, home, call):
    for _ in range(14):
        chat.write(call)
    for _ in range(4):
        chat.turn(tool_calls=None)
    assert learning(home).queued == {}
    chat.write(call)
    chat.turn(tool_calls=None)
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
def test_flush_follows_its_settings(chat, home, settings, event, setting, queued):
    settings(setting)
    chat.turns(6)
    getattr(chat.events, event)()
    assert learning(home).queued == queued


@pytest.mark.parametrize("variable", ["VAULT_MEMORY_TASK", "SELESAI_SUBAGENT_CHILD"])
def test_a_side_run_learns_nothing(chat, home, vault, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    chat.turn("No, use pnpm instead of npm")
    chat.end()
    assert (learning(home).queued, texts(vault)) == ({}, [])


def test_a_correction_is_saved_at_once_without_a_model(home, vault, tmp_path):
    chat = Chat(home, tmp_path / "orchard")
    entry = vault.get(chat.turn("No, use pnpm instead of npm"))
    assert (entry.text, entry.category, entry.project) == ("use pnpm instead of npm", "correction", "orchard")
    assert (entry.source, entry.session) == ("pi-correction", "s1")
    worker.drain(chat.home)
    assert (learning(home).queued, learning(home).warnings) == ({}, [])


def test_a_model_words_the_lesson_from_six_messages(chat, vault, model):
    worded = "In orchard, use pnpm instead of npm"
    model.script(operations(add(worded, "failure", category="correction")))
    for number in range(4):
        chat.turn(f"question {number}", f"answer {number}")
    chat.turn("No, use pnpm instead of npm", "Switching now")
    chat.turn("a later matter")
    worker.drain(chat.home)
    (prompt,) = model.prompts
    assert all(text in prompt for text in ("question 2", "answer 3", "Switching now"))
    assert not any(text in prompt for text in ("answer 1", "a later matter"))
    assert texts(vault) == ["use pnpm instead of npm", worded]


def test_three_ordinary_turns_pass_between_corrections(chat):
    assert chat.turn("No, use pnpm instead of npm")
    chat.turns(2)
    assert chat.turn("No, use tabs instead of spaces") is None
    assert chat.turn("No, use tabs instead of spaces")


def test_a_removed_correction_is_neither_worded_nor_saved_again(chat, vault, model):
    vault.remove(chat.turn("No, use pnpm instead of npm"))
    chat.turns(3)
    assert chat.turn("No, use pnpm instead of npm") is None
    worker.drain(chat.home)
    assert (texts(vault), model.requests) == ([], [])


@pytest.mark.parametrize("setting", ["correctionDetection = false", 'sessionSearch.exclude = ["orchard"]'])
def test_settings_can_keep_a_correction_out(chat, settings, setting):
    settings(setting)
    assert chat.turn("No, use pnpm instead of npm") is None


def test_our_own_text_is_no_correction(chat):
    assert chat.turn(f"{TASK_MARKER}\nDon't do that") is None
    assert chat.turn("<memory-context>\nDon't do that\n</memory-context>\nHello") is None


def test_a_secret_in_a_correction_is_kept_nowhere(chat, home, vault):
    saved = chat.turn(f"No, use the other token instead, {made_up_token()}")
    assert "use the other token" in vault.get(saved).text
    assert not holds_anywhere(home, made_up_token())


def test_a_correction_that_finds_no_room_goes_to_extended_and_says_so(chat, home, vault, settings):
    settings('memoryOverflowStrategy = "reject"\nmemoryCharLimit = 5')
    assert vault.get(chat.turn("No, use pnpm instead of npm")).tier == "extended"
    assert "is full" in learning(home).warnings[0]


def test_no_event_raises_when_the_home_is_unusable(tmp_path):
    chat = Chat(write(tmp_path, "a-file", "") / "home", tmp_path / "orchard")
    assert chat.turn("No, use pnpm instead of npm") is None
    chat.end()


@pytest.mark.parametrize("damage", ["", "[1]", '{"turns": "many", "kind": 7, "calls": null}'])
def test_damaged_records_start_afresh(chat, home, model, damage):
    chat.review()
    chat.end()
    for record in (home / "data").rglob("*.json"):
        record.write_text(damage)
    chat.review()
    assert (len(model.requests), learning(home).last_error) == (2, None)


def test_a_hook_imports_nothing_heavy(home):
    configure(home, "")
    code = (
        "import sys, vault_memory.learning.triggers, vault_memory.learning.schedule;"
        "print(*{'git', 'whoosh', 'psutil', 'urllib.request', 'vault_memory.store'} & set(sys.modules))"
    )
    assert subprocess.check_output(python(code), text=True).strip() == ""
