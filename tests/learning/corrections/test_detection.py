import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks.corrections import DATA, measure
from vault_memory import is_correction
from vault_memory.config.settings import Config
from vault_memory.learning.corrections import detection
from vault_memory.learning.corrections.detection import lesson

STRONG = "You edited the wrong branch."
WEAK = "No, use pnpm."
HINTED = "You removed my comments. Restore them."


@pytest.mark.parametrize(
    ("name", "precision", "recall"),
    [("corrections", 0.9, 0.8), ("corrections_tuning", 0.9, 0.8), ("corrections_held_out", 0.8, 0.6)],
)
def test_precision_and_recall(name, precision, recall):
    measured = measure(DATA / f"{name}.json")
    assert measured[0] >= precision
    assert measured[1] >= recall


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
        (WEAK, "use pnpm."),
        ("Actually, use `uv` instead.", "use `uv` instead."),
        ("不对，端口是 8080。", "端口是 8080。"),
        ("Stop adding emojis.", "Stop adding emojis."),
        ("Wrong file, it is app.py.", "Wrong file, it is app.py."),
        ("No worries, use pnpm.", None),
    ],
)
def test_the_lesson_loses_its_opener_but_never_its_meaning(text, expected):
    assert lesson(text, Config()) == expected


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ({}, {STRONG, WEAK, HINTED}),
        ({"strong_patterns": ()}, {WEAK}),
        ({"weak_patterns": ()}, {STRONG}),
        ({"directive_words": ()}, {STRONG}),
        ({"strong_patterns": ("(", "", "^NAY")}, {WEAK, "Nay, use tabs."}),
        ({"weak_patterns": (r"^nay\b",)}, {STRONG, "Nay, use tabs."}),
        ({"directive_words": ("c++", "")}, {STRONG, "No, C++."}),
        ({"negative_patterns": ("[", "pnpm")}, {STRONG, HINTED, "My bad, I meant tabs."}),
        ({"negative_patterns": ()}, {STRONG, WEAK, HINTED, "My bad, I meant tabs."}),
    ],
)
def test_a_list_replaces_the_built_in_one(settings, found):
    config = Config(**{f"correction_{key}": value for key, value in settings.items()})
    texts = (STRONG, WEAK, HINTED, "Nay, use tabs.", "No, C++.", "My bad, I meant tabs.")
    assert {text for text in texts if lesson(text, config)} == found


@given(st.lists(st.sampled_from([STRONG, WEAK, "不对", "```", '"', "\n", "?", "no, "]) | st.text(max_size=5)))
def test_a_lesson_is_always_the_end_of_the_message(parts):
    text = "".join(parts)
    result = lesson(text, Config())
    assert result is None or (result and text.strip().endswith(result))


@pytest.mark.parametrize(
    "text",
    ["Add a test for the parser", "Can you explain why it is slow?", "Añade un botón", "请加一个导出按钮"],
)
def test_an_ordinary_prompt_compiles_no_phrase(text):
    detection._pattern.cache_clear()
    assert not is_correction(text)
    assert detection._pattern.cache_info().currsize == 0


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
