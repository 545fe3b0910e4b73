"""What a transcript says about itself, and Codex's older formats."""

import pytest

from tests.conversations import hosts
from tests.conversations.transcripts.support import (
    batch_of,
    claude,
    codex,
    event,
    item,
    meta,
    opened,
    pi,
    said,
)
from tests.support import cli_json

PI_PARENT = "/sessions/2026-03-02T12-00-00-000Z_up"
SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": "up"}}}


@pytest.mark.parametrize(
    ("records", "path", "expected"),
    [
        ([claude("x", isSidechain=True)], "agent-1.jsonl", ("subagent", "s", "assistant")),
        ([claude("x", isSidechain=True)], "s.jsonl", ("conversation", "", "assistant")),
        ([meta(source=SPAWNED), codex("x")], "", ("subagent", "up", "assistant")),
        (
            [meta(source={"subagent": "review"}, parent_thread_id="up"), codex("x")],
            "",
            ("approval", "up", "assistant"),
        ),
        ([meta(source="cli", forked_from_id="up"), codex("x")], "", ("conversation", "up", "user")),
        (
            [{"type": "session"}, pi("user", "x")],
            f"{PI_PARENT}/run-0/s.jsonl",
            ("subagent", "up", "assistant"),
        ),
        (
            [{"type": "session"}, pi("user", "x")],
            "/backups/2026-03-02T1200Z_laptop/s.jsonl",
            ("conversation", "", "user"),
        ),
        (
            [{"type": "session", "parentSession": f"{PI_PARENT}.jsonl"}, pi("user", "x")],
            "",
            ("conversation", "up", "user"),
        ),
    ],
)
def test_the_kind_and_parent_decide_whose_the_prompt_is(records, path, expected):
    _, header = opened(records, path)
    assert (header.kind, header.parent, said(*records, path=path)[0][0]) == expected


def test_the_users_title_wins_and_a_summary_of_another_transcript_is_none():
    first = claude("x", uuid="here")
    summaries = [{"type": "summary", "summary": leaf, "leafUuid": leaf} for leaf in ("here", "elsewhere")]
    titles = [{"type": "custom-title", "customTitle": "Mine"}, {"type": "ai-title", "aiTitle": "Made up"}]
    assert batch_of(*summaries, first).title.text == "here"
    assert batch_of(*summaries, first, *titles).title.text == "Mine"
    assert batch_of(pi("user", "x"), {"type": "session_info", "name": "Named"}).title.text == "Named"


def test_codex_keeps_its_titles_beside_the_transcripts(home, user_home):
    hosts.codex("one", "Prune the pears")
    names = [("one", "Old"), ("one", "Pruning"), ("one-more", "Other")]
    hosts.save(user_home / ".codex/session_index.jsonl", [{"id": i, "thread_name": n} for i, n in names])
    assert [found["title"] for found in cli_json("sessions", "show")["sessions"]] == ["Pruning"]


def bare(role, text):
    block = {"type": "input_text" if role == "user" else "output_text", "text": text}
    return {"type": "message", "id": None, "role": role, "content": [block]}


EXCHANGE = [("user", "go on"), ("assistant", "Done.")]


def test_the_first_rollouts_of_codex_have_no_events_or_times(vault, user_home):
    records = [
        {"id": "old", "timestamp": "2025-09-01T09:00:00.000Z", "instructions": None},
        {"record_type": "state"},
        bare("user", "<environment_context>\n  <cwd>/srv/shop</cwd>\n</environment_context>"),
        *(bare(*message) for message in EXCHANGE * 2),
    ]
    hosts.save(user_home / ".codex/sessions/rollout-old.jsonl", records)
    (found,) = cli_json("sessions", "show")["sessions"]
    assert (found["session"], found["cwd"]) == ("old", "/srv/shop")
    assert len(cli_json("sessions", "show", "old")["messages"]) == 4


def test_response_items_are_read_only_where_no_events_repeat_them():
    items = [item("message", **{k: v for k, v in bare(*one).items() if k != "type"}) for one in EXCHANGE]
    assert said(meta(), *items) == EXCHANGE
    assert said(meta(), *items, codex("go on"), event("agent_message", message="Done.")) == EXCHANGE
    assert said(meta(), items[0]) == []  # its event is about to be written
