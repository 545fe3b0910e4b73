"""One case for each rule of the ranking. The wanted conversation is the oldest, so a tie fails."""

import pytest

from tests.conversations.hosts import hits, pi

FILLER = "The weather stayed mild and dry for most of that season across all the northern farms."


@pytest.mark.parametrize(
    ("wanted", "other"),
    [
        pytest.param(
            [f"Quince harvest. {FILLER}"], [f"Quince harvest. {FILLER * 20}"], id="length dilutes a word"
        ),
        pytest.param(
            [f"Quince. {FILLER} Harvest, plums, harvest."],
            [f"Quince. {FILLER} Harvest, plums, pears."],
            id="repetition",
        ),
        pytest.param([f"{FILLER} Quince harvest."], [f"Quince. {FILLER} Harvest."], id="proximity"),
        pytest.param([f"Quince harvest. {FILLER}"], ["Quince harvest"], id="substance"),
        pytest.param(["Our quince harvest"], ["The quince harvest"], id="first person"),
        pytest.param(
            ["Quince", f"Harvest. {FILLER}", *["ok"] * 4],
            ["Quince", *["ok"] * 4, f"Harvest. {FILLER}"],
            id="neighbours",
        ),
        pytest.param(
            ["Quince?", f"Harvest. {FILLER}"], ["Quince.", f"Harvest. {FILLER}"], id="a question's words"
        ),
        pytest.param(
            ["Quince", *["ok"] * 4, f"Harvest. {FILLER}"],
            ["Plum", *["ok"] * 4, f"Harvest. {FILLER}"],
            id="the whole conversation",
        ),
    ],
)
def test_each_rule_decides_between_otherwise_equal_matches(vault, wanted, other):
    pi("wanted", *wanted, day="2026-03-02")
    pi("other", *other, day="2026-03-09")
    assert hits(vault, "quince harvest")[0]["session"] == "wanted"


def test_a_long_reply_takes_little_from_its_question(vault):
    pi("short", "Is the quince ripe?", FILLER * 2, day="2026-03-02")
    pi("long", "Is the quince ripe?", FILLER * 20, day="2026-03-09")
    assert [hit["session"] for hit in hits(vault, "quince") if hit["role"] == "assistant"] == [
        "short",
        "long",
    ]


def test_a_rare_word_is_found_deep_in_a_long_message(vault):
    pi("log", f"{FILLER * 200} ENOSPC while writing the cache. {FILLER * 200}")
    pi("chatter", *["Writing the cache again", *["ok"] * 4] * 300, day="2026-03-09")
    assert hits(vault, "ENOSPC writing cache")[0]["session"] == "log"


def test_opening_with_a_label_adds_no_score(vault):
    pi("label", "Quince: ripe by autumn", day="2026-03-02")
    pi("plain", "Quince, ripe by autumn", day="2026-03-09")
    assert hits(vault, "quince")[0]["session"] == "plain"
