import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks.corrections import DATA, judge_file
from vault_memory.config.settings import Config
from vault_memory.learning.corrections import detection, rules
from vault_memory.learning.corrections.verdict import Verdict, judge, stands_alone

RULE = "Never deploy on Fridays."
REVIEW = Verdict(None)


def verdict(text, **settings):
    return judge(text, Config(**{f"correction_{key}": value for key, value in settings.items()}))


@pytest.mark.parametrize(
    ("label", "least", "most"), [("rule", 0.9, 1), ("steering", 0, 0.02), ("other", 0, 0.1)]
)
def test_the_share_that_is_saved_at_once(label, least, most):
    saved = [bool(result.rule) for result in judge_file(DATA / "rules.json") if result.label == label]
    assert least <= sum(saved) / len(saved) <= most


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("no, use pnpm, not npm", "use pnpm, not npm"),
        ("I told you the tests live in spec/", "the tests live in spec/"),
        ("Don't do that, we never edit generated code.", "we never edit generated code."),
        ("That works. Always add a regression test. Now do the export.", "Always add a regression test."),
        ("always run ruff before committing, now fix the build", "always run ruff before committing"),
        (
            "Also, when you write SQL, never use `SELECT *, x`.",
            "when you write SQL, never use `SELECT *, x`.",
        ),
        ("Rules:\n- Never amend commits\n- Always sign tags", "Never amend commits\nAlways sign tags"),
        ("Never use npm.\n```\nnpm ERR! always fails\n```", "Never use npm."),
        ("My bad, always use UTC.", "always use UTC."),
        ("Nein, führe immer ruff aus.", "führe immer ruff aus."),
        ("不对，以后都用 pnpm。", "以后都用 pnpm。"),
    ],
)
def test_only_the_rule_is_saved_and_as_it_was_typed(text, rule):
    assert verdict(text) == Verdict(rule)


def test_a_long_message_is_saved_if_most_of_it_is_rules():
    listed = [f"Always sign the release tags of service {number} with the team's key" for number in range(11)]
    listed.append("Don't mock the database in integration tests")
    assert verdict("House rules:\n- " + "\n- ".join(listed)) == Verdict("\n".join(listed))


@pytest.mark.parametrize(
    "text",
    [
        "no, the other one",
        "that's wrong",
        "no, the sidebar should stay where it is",
        "No, it isn't! Look at the second one",
        "that came out longer than before. revert it",
        "why did you delete that?",
        "didn't we agree on a queue?",
        "did I ask for that?",
        "Rule: one class to a file",
        "always do it that way",
        "¿por qué cambiaste el nombre?",
        "Warum nimmst du eine Liste?",
        "kenapa dihapus?",
        "你为什么删掉它？",
        "Add an export to the report. " * 30 + RULE,
    ],
)
def test_what_needs_its_context_is_reviewed(text):
    assert verdict(text) == REVIEW


@pytest.mark.parametrize(
    "text",
    ["keep going", "just force push it", "No, thanks.", "the button should never be disabled", "", "\ud800"],
)
def test_the_rest_is_passed_over(text):
    assert verdict(text) is None


@pytest.mark.parametrize(
    "frame",
    [
        "here is the customer's mail:\nHi,\n\n{}\nRegards",
        "review comments from the PR:\n{}",
        "Kim wrote: {}",
        "What do I answer?\nFrom: a@example.com\n{}",
        "Der Kunde schreibt:\n{}",
        "客户的邮件：{}",
        'Is "{}" good advice?',
        "> {}",
    ],
)
def test_pasted_words_are_not_the_users(frame):
    assert verdict(frame.format(f"You sent the wrong invoice. {RULE}")) is None
    assert verdict(f"{RULE}\n{frame.format('Always pay late.')}") == Verdict(RULE)


@pytest.mark.parametrize("frame", ["Translate: {}", "Put this in the README:\n{}", "My boss said, {}"])
def test_a_rule_that_is_only_the_subject_of_a_task_is_not_saved(frame):
    assert verdict(frame.format(RULE)) in (None, REVIEW)


def test_a_users_own_patterns_decide_what_is_saved():
    french = "Non, utilise toujours pnpm."
    assert verdict(french) is None
    assert verdict(french, strong_patterns=("^non,",)) == Verdict(french)
    assert verdict("Nay, the other one", strong_patterns=("^nay",)) == REVIEW
    assert verdict(RULE, negative_patterns=("friday",)) is None
    assert verdict(RULE, strong_patterns=(), weak_patterns=()) is None


def test_a_saved_correction_is_judged_without_its_opener():
    assert all(map(stands_alone, ["use pnpm.", "the default branch is trunk, not main", RULE]))
    assert all(map(stands_alone, ["the package manager is yarn", "staging runs on port 8443"]))
    assert not any(map(stands_alone, ["keep going", "just force push it", "the other one", "try again"]))


def test_waiting_for_a_cue_changes_no_verdict(monkeypatch):
    with_cues = judge_file(DATA / "rules.json")
    for module in (detection, rules):
        monkeypatch.setattr(module, "has_cue", lambda *_: True)
    assert judge_file(DATA / "rules.json") == with_cues


PARTS = [RULE, "no, ", "use pnpm", "以后都用", "，", "```", '"', "\n", "?", ": ", " - ", "ß", "please "]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=5)))
def test_each_saved_line_is_a_piece_of_the_message(parts):
    text = "".join(parts)
    if (result := verdict(text)) and result.rule:
        assert all(line in text for line in result.rule.splitlines())
