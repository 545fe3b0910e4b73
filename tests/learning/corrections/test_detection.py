import json

import pytest

from tests.benchmarks.corrections import DATA
from vault_memory import is_correction
from vault_memory.config.settings import Config
from vault_memory.learning.corrections import detection, matching
from vault_memory.learning.corrections.verdict import judge

STRONG = "You edited the wrong branch."
WEAK = "No, use pnpm."
HINTED = "You removed my comments. Restore them."


@pytest.mark.parametrize(
    ("name", "precision", "recall"),
    [("corrections", 0.9, 0.8), ("corrections_tuning", 0.9, 0.8), ("corrections_held_out", 0.8, 0.6)],
)
def test_precision_and_recall(name, precision, recall):
    cases = json.loads((DATA / f"{name}.json").read_bytes())
    flagged = {case["text"] for case in cases if is_correction(case["text"])}
    wanted = {case["text"] for case in cases if case["correction"]}
    assert len(flagged & wanted) >= precision * len(flagged)
    assert len(flagged & wanted) >= recall * len(wanted)


@pytest.mark.parametrize(
    "frame",
    [
        "Explain this:\n```\n{}\n```",
        "Explain this:\n~~~text\n{}",
        "> {}\nWho wrote that?",
        'Translate "{}" for me.',
        "Translate “{}” for me.",
        "Search for `{}` in the logs.",
        "From the log:\n2026-01-02 10:00:00 {}",
        "ERROR {}",
        "The reviewer wrote: {}",
        "Tell me if {}",
    ],
)
def test_only_the_users_own_words_count(frame):
    assert is_correction(STRONG)
    assert not is_correction(frame.format(STRONG))


def test_a_correction_is_found_on_either_side_of_a_long_paste():
    paste = "some line of output\n" * 5000
    assert is_correction(f"{STRONG}\n{paste}")
    assert is_correction(f"{paste}{STRONG}")
    assert is_correction(f"```\n{paste}```\n{WEAK}")


@pytest.mark.parametrize(
    "text",
    ["DON’T DO THAT", "dont do that", "\ufeff  Don't\u00a0do that!\r\n", "**Don't do that**", "Esta mal"],
)
def test_spelling_habits_make_no_difference(text):
    assert is_correction(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("not the save icon. the other one, in the footer", True),
        ("no debug prints! return the error so the caller can show it", True),
        ("that's too clever, what is the plainest thing that works?", True),
        ("why didn't you run the formatter?", True),
        ("I feared you'd drop the index, but you didn't", False),
        ("This runbook must be clear enough that you can follow it from where you left off", False),
        ("No, keep it. Let's push and wrap up for today.", False),
    ],
)
def test_terse_corrections_are_told_from_their_lookalikes(text, expected):
    assert is_correction(text) == expected


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ({}, {STRONG, WEAK, HINTED, "No, C++."}),
        ({"strong_patterns": ()}, {WEAK}),
        ({"weak_patterns": ()}, {STRONG}),
        ({"directive_words": ()}, {STRONG}),
        ({"strong_patterns": ("(", "", "^NAY")}, {WEAK, "Nay, use tabs."}),
        ({"weak_patterns": (r"^nay\b",)}, {STRONG, "Nay, use tabs."}),
        ({"directive_words": ("c++", "")}, {STRONG, "No, C++."}),
        ({"negative_patterns": ("[", "pnpm")}, {STRONG, HINTED, "No, C++.", "My bad, I meant tabs."}),
        ({"negative_patterns": ()}, {STRONG, WEAK, HINTED, "No, C++.", "My bad, I meant tabs."}),
    ],
)
def test_a_list_replaces_the_built_in_one(settings, found):
    config = Config(**{f"correction_{key}": value for key, value in settings.items()})
    texts = (STRONG, WEAK, HINTED, "Nay, use tabs.", "No, C++.", "My bad, I meant tabs.")
    assert {text for text in texts if judge(text, config)} == found


@pytest.mark.parametrize(
    "text",
    ["Add a test for the parser", "Can you explain the retry loop?", "Añade un botón", "请加一个导出按钮"],
)
def test_an_ordinary_prompt_compiles_no_phrase(text):
    matching.pattern.cache_clear()
    assert judge(text, Config()) is None
    assert matching.pattern.cache_info().currsize == 0


def test_waiting_for_a_cue_loses_no_correction(monkeypatch):
    cases = [case for path in DATA.glob("corrections*.json") for case in json.loads(path.read_bytes())]
    missed = [case["text"] for case in cases if case["correction"] and not is_correction(case["text"])]
    monkeypatch.setattr(detection, "_languages_with_cues", lambda _: detection._LANGUAGES)
    assert list(filter(is_correction, missed)) == []


def test_a_new_rule_is_a_correction_only_with_a_complaint():
    assert not is_correction("It was: Deploy on Fridays. From today: Never deploy on Fridays.")
    assert is_correction("Never deploy on Fridays again.")


@pytest.mark.parametrize(
    "text", ["actually, fix the test first", "stop, go back", "no, start with the tests", "wrong, try again"]
)
def test_each_inherited_opener_counts_before_a_directive(text):
    assert is_correction(text)
