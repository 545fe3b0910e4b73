from datetime import UTC, datetime, timedelta

import pytest

from tests.conversations.hosts import (
    ANCHORS,
    append,
    claude,
    claude_message,
    codex,
    hits,
    pi,
    pi_message,
    ranges,
)
from tests.support import configure
from vault_memory import Vault

ANSWER = "Authentication goes through the proxy"
ASKED = {"query": "auth"}
CALLS = {
    pi: {
        "type": "message",
        "message": {
            "role": "assistant",
            "content": [{"type": "toolCall", "name": "session_search", "arguments": ASKED}],
        },
    },
    claude: {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "name": "mcp__vault__session_search", "input": ASKED}]},
    },
    codex: {
        "type": "response_item",
        "payload": {"type": "function_call", "name": "session_search", "arguments": str(ASKED)},
    },
}


def just_said(host, text, role="user", minutes_ago=0):
    timestamp = (datetime.now(UTC) - timedelta(minutes=minutes_ago)).isoformat()
    if host is codex:
        event = {"type": "user_message" if role == "user" else "agent_message", "message": text}
        return {"type": "event_msg", "timestamp": timestamp, "payload": event}
    record = pi_message(text, role) if host is pi else claude_message("now", text, role)
    return record | {"timestamp": timestamp}


def texts(vault, query="What did we discuss about auth?"):
    found = hits(vault, query)
    assert [hit["score"] for hit in found] == sorted((hit["score"] for hit in found), reverse=True)
    return [hit["text"] for hit in found]


@pytest.fixture(autouse=True)
def _earlier():
    pi("earlier", ANSWER, day="2026-01-05")


def test_a_question_just_asked_comes_after_what_it_asks_for(vault):
    question = "What did we discuss about auth?"
    append(pi("now", "Hello", "Hi"), just_said(pi, question))
    assert texts(vault) == [ANSWER, question]


@pytest.mark.parametrize("host", CALLS)
def test_a_turn_in_which_the_model_has_called_the_search_comes_last(vault, host):
    turn = [just_said(host, "Look up auth"), just_said(host, "Searching for auth", "assistant")]
    append(host("now", "Hello", "Hi"), *turn, CALLS[host])
    assert texts(vault, "auth")[0] == ANSWER


def test_a_caller_that_names_its_conversation_needs_no_guess(vault, home):
    pi("now", "Look up auth", "Searching for auth")
    assert texts(Vault.open(home, session="now"), "auth")[0] == ANSWER
    assert texts(vault, "auth")[-1] == ANSWER


@pytest.mark.parametrize(
    ("turn", "minutes_ago"), [(["We dropped auth"], 0), (["Is auth on?", "Yes"], 0), (["Is auth on?"], 60)]
)
def test_other_recent_messages_keep_their_rank(vault, turn, minutes_ago):
    said = (
        just_said(pi, text, role, minutes_ago)
        for text, role in zip(turn, ["user", "assistant"], strict=False)
    )
    append(pi("now", "Hello", "Hi"), *said)
    assert texts(vault, "auth")[0] == turn[0]


def test_the_question_does_not_loosen_a_strict_query(vault):
    append(pi("now", "Hello", "Hi"), just_said(pi, "Was it quince?"))
    assert texts(vault, "proxy NOT quince") == [ANSWER]


@pytest.mark.parametrize("host", CALLS)
def test_an_anchors_search_does_not_find_its_own_call(vault, home, host):
    configure(home, ANCHORS)
    append(host("now", "Hello"), CALLS[host])
    assert ranges(vault, "all:\n- auth") == [("earlier", 2, 2)]
