import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conversations.hosts import ANCHORS, append, claude, codex, pi, pi_fork, pi_message, ranges
from tests.support import configure, made_up_token
from vault_memory import VaultError
from vault_memory.conversations.search import anchors
from vault_memory.conversations.search.anchor_request import parse_request
from vault_memory.conversations.transcripts.noise import TASK_MARKER


@pytest.fixture(autouse=True)
def _variant(vault, home):
    configure(home, ANCHORS)


def test_adjacent_lines_merge_and_scores_add_up(vault, home):
    path = pi("one", "Harvest in grams", "harvest: GRAMS", "harvest in kilos", "harvest alone", "grams alone")
    result = vault.call("session_search", {"markdown": "all:\n- harvest\nany:\n- grams\n- kilos"})
    assert result["ranges"][0] == {
        "path": str(path),
        "startLine": 2,
        "endLine": 3,
        "sessionId": "one",
        "cwd": "/srv/orchard",
        "startTime": "2026-03-02T12:00:01.000Z",
        "endTime": "2026-03-02T12:00:02.000Z",
        "score": 6,
        "reason": "matched all: harvest; matched any: grams",
    }
    assert result["count"] == 2
    assert f"{path}:4-4 — matched all: harvest; matched any: kilos" in result["output"]
    assert not (home / "data" / "sessions.db").exists()


def test_exclude_discards_whole_ranges_and_the_oldest_comes_first(vault):
    pi("late", "harvest", day="2026-03-09")
    pi("early", "harvest", "harvest draft", "other", "harvest")
    assert ranges(vault, "all:\n- harvest\nexclude:\n- draft") == [("early", 5, 5), ("late", 2, 2)]
    assert ranges(vault, "limit: 1\nall:\n- harvest") == [("early", 2, 3)]


def test_bare_dates_are_whole_local_days_and_cwd_is_exact(vault, monkeypatch, request):
    pi("one", "a", "b")  # at noon UTC, which is already the 3rd where the clock is 13 hours ahead
    pi("two", "a", cwd="/srv/orchard/api", day="2026-03-05")
    request.addfinalizer(time.tzset)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "AHEAD-13")
        time.tzset()
        assert ranges(vault, "from: 2026-03-03\nto: 2026-03-03") == [("one", 1, 3)]
        assert ranges(vault, "to: 2026-03-02") == []
    assert ranges(vault, "cwd: /srv/orchard") == [("one", 1, 3)]


def test_every_host_is_read_without_its_noise_or_metadata(vault):
    path = pi("pi", "quince")
    append(
        path, {"type": "custom_message", "content": "quince"}, b"{torn\n", pi_message("quince", "toolResult")
    )
    claude("claude", "quince")
    codex("codex", "quince")
    pi("background", f"{TASK_MARKER} quince")
    assert sorted(ranges(vault, "any:\n- quince")) == [
        ("claude", 2, 2),
        ("codex", 3, 3),
        ("pi", 2, 2),
        ("pi", 5, 5),
    ]
    assert ranges(vault, "any:\n- user\n- orchard\n- pi-1\n- 2026") == []
    assert vault.call("session_search", {"markdown": "any:\n- x"})["warning"] == "Skipped broken lines: 1."


def test_forks_add_no_duplicates(vault):
    pi_fork(pi("parent", "quince"), "fork", "quince too")
    assert ranges(vault, "any:\n- quince") == [("parent", 2, 2), ("fork", 3, 3)]


def test_a_secret_can_be_neither_guessed_nor_echoed(vault):
    token = made_up_token()
    pi("one", f"deploy with {token}")
    assert ranges(vault, f"any:\n- {token[:12]}") == []
    assert token not in str(vault.call("session_search", {"markdown": f"any:\n- deploy\n- {token}"}))


def test_too_broad_a_request_can_be_narrowed(vault, monkeypatch):
    monkeypatch.setattr(anchors, "MAX_LINES", 3)
    pi("one", "quince")
    pi("two", "quince", cwd="/srv/tides")
    assert "too broad" in vault.call("session_search", {"markdown": "any:\n- quince"})["error"]
    assert ranges(vault, "cwd: /srv/tides\nany:\n- quince") == [("two", 2, 2)]


@pytest.mark.parametrize(
    ("markdown", "cause"),
    [
        ("limit: 5\nexclude:\n- x", "at least one"),
        ("since: 2026-01-01", "Invalid field"),
        ("cwd: /a\ncwd: /b", "Duplicate"),
        ("all: harvest", "Invalid list"),
        ("cwd: /a\n- stray", "Invalid line"),
        ("all:\n-", "Invalid line"),
        ("from: someday", "Invalid date"),
        ("cwd: /a\nlimit: 0", "Invalid limit"),
        ("from: 2026-03-02\nto: 2026-03-01", "ends before"),
        ("any:\n- quince", "No folder"),
    ],
)
def test_refusals_name_their_cause(vault, markdown, cause):
    assert cause in vault.call("session_search", {"markdown": markdown})["error"]


@given(
    st.lists(st.sampled_from(["all:", "- a", "from: 0001-01-01", "to: 9999-12-31", "limit: 999"]) | st.text())
)
def test_any_request_is_understood_or_refused(lines):
    try:
        request = parse_request("\n".join(lines))
    except VaultError:
        return
    assert 1 <= request.limit <= 100


def test_with_no_header_the_messages_say_where_they_are_from(vault):
    path = pi("one")
    path.write_bytes(b"")
    append(path, pi_message("harvest", sessionId="named", cwd="/srv/tides"))
    assert ranges(vault, "cwd: /srv/tides") == [("named", 1, 1)]


def test_a_term_is_found_across_a_line_break(vault):
    pi("one", "the late\n  harvest")
    assert ranges(vault, "all:\n- late harvest") == [("one", 2, 2)]
