from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.conversations.hosts import append, hits, pi, pi_message, said
from tests.support import git


def test_a_hit_is_one_message_with_its_neighbours(vault):
    path = pi("one", "Hello", "The quince is ripe", "Good")
    hit = hits(vault, "quince")[0]
    assert hit.pop("score") > 0
    assert hit == {
        "session": "one",
        "path": str(path),
        "line": 3,
        "role": "assistant",
        "project": "orchard",
        "timestamp": "2026-03-02T12:00:02.000Z",
        "text": "The quince is ripe",
        "truncated": False,
        "before": {"line": 2, "role": "user", "timestamp": "2026-03-02T12:00:01.000Z", "text": "Hello"},
        "after": {"line": 4, "role": "user", "timestamp": "2026-03-02T12:00:03.000Z", "text": "Good"},
    }


def test_an_abandoned_branch_is_not_a_neighbour(vault):
    path = pi("one", "Hello", "Hi", "Try pears", "Pears failed")
    append(path, {"type": "branch_summary", "id": "summary", "parentId": "one-2"})
    hits(vault, "pears")
    append(path, pi_message("Try quince", parentId="summary"))
    assert hits(vault, "quince")[0]["before"] is None


def test_a_reply_is_found_by_its_question_and_ranks_below_it(vault):
    pi("one", "Why is the checkout flaky?", "A timer races with the animation, so I froze the clock.", "ok")
    assert [hit["line"] for hit in hits(vault, "flaky checkout")] == [2, 3]
    assert hits(vault, "flaky checkout", role="assistant") == []


def test_of_equal_matches_the_newer_comes_first(vault):
    for day in range(1, 29):
        pi(f"day-{day}", *["quince"] * 12, day=f"2026-02-{day:02}")
    assert {hit["session"] for hit in hits(vault, "quince")} <= {"day-28", "day-27"}


def test_long_messages_do_not_crowd_out_short_ones(vault):
    pi("short", "The quince harvest starts late", day="2026-01-01")
    pi("logs", *[f"quince {'pear ' * 300} harvest", "I see", "Next", "Go on"] * 300)
    assert hits(vault, "quince harvest")[0]["session"] == "short"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("What did we discuss about auth?", "Authentication goes through the proxy"),
        ("deploying", "Deploy with vitest green"),
        ("vitset", "Deploy with vitest green"),
        ("迁移备份", "数据库迁移必须先备份"),
        ("C++", "The parser is in C++"),
        ("guest cart", "Added mergeGuestCart"),
    ],
)
def test_other_forms_of_a_word_match(vault, query, text):
    pi("wanted", text)
    pi("other", "We discussed plan C over lunch", day="2026-03-05")
    assert hits(vault, query)[0]["text"] == text


def test_operators_and_their_fallback(vault):
    for n, text in enumerate(["red quince", "quince red", "red pear"]):
        pi(f"s{n}", text)

    def texts(query):
        return sorted(hit["text"] for hit in hits(vault, query))

    assert texts('"red quince"') == ["red quince"]
    assert texts("red NOT quince") == ["red pear"]
    assert texts("red AND quince") == ["quince red", "red quince"]
    assert texts("pear AND medlar") == ["red pear"]


def test_filters(vault):
    pi("march", "quince asked", "quince answered")
    pi("april", "quince elsewhere", cwd="/srv/tides", day="2026-04-02")
    assert said(vault, "quince", project="Tides") == ["quince elsewhere"]
    assert said(vault, "quince", project="unknown") == []
    assert said(vault, "quince", role="assistant") == ["quince answered"]
    assert said(vault, "quince", **{"from": "2026-03-20"}) == ["quince elsewhere"]
    assert said(vault, "quince", to="2026-03-02T12:00:01Z") == ["quince asked"]


def test_the_window_takes_any_date_that_a_person_types(vault):
    pi("old", "quince long ago")
    pi("new", "quince lately", day=datetime.now(UTC).date().isoformat())
    assert said(vault, "quince", **{"from": "yesterday"}) == ["quince lately"]
    assert said(vault, "quince", to="3 days ago") == ["quince long ago"]


def test_a_subfolder_belongs_to_its_repository(vault, tmp_path):
    (tmp_path / "shop" / "api").mkdir(parents=True)
    git(tmp_path / "shop", "init")
    pi("one", "quince", cwd=str(tmp_path / "shop" / "api"))
    assert [hit["project"] for hit in hits(vault, "quince", project="shop")] == ["shop"]


def test_dates_in_the_question_count(vault):
    for day in ("2021-02-10", "2021-03-10", "2021-04-10"):
        pi(day, "We picked a scheduler", day=day)
    recent = f"{datetime.now(UTC) - timedelta(days=2):%Y-%m-%d}"
    pi("recent", "Pruned the pears", day=recent)
    assert hits(vault, "which scheduler did we pick on 10 March 2021")[0]["session"] == "2021-03-10"
    assert hits(vault, "what did we do in the past 5 days")[0]["session"] == "recent"


def test_a_month_with_no_year_is_the_latest_with_conversations(vault):
    year = datetime.now(UTC).year - 3
    for month in (2, 3, 4):
        pi(f"month-{month}", "We picked a scheduler", day=f"{year}-0{month}-10")
    assert hits(vault, "which scheduler did we pick in March")[0]["session"] == "month-3"


@pytest.mark.parametrize(
    ("query", "passage"), [("quince harvest", "quince harvest"), ("bought", "buy"), ("备份", "备份")]
)
def test_a_snippet_holds_the_match(vault, query, passage):
    pi(
        "one",
        "quince "
        + "pear " * 500
        + "we buy the quince harvest "
        + "plum " * 500
        + "果园" * 200
        + "备份"
        + "果园" * 200,
    )
    result = vault.call("session_search", {"query": query, "snippetChars": 1})
    text = result["hits"][0]["text"]
    assert (result["snippetChars"], result["truncatedCount"]) == (100, 1)
    assert passage in text
    assert len(text) <= 100


@pytest.mark.parametrize("query", ["where do auth tokens expire?", "authentcation"])
def test_a_snippet_is_whole_sentences_around_the_words_that_ranked_it(vault, query):
    filler = "The tokens are listed here. " * 40
    pi("one", f"{filler}Authentication lasts an hour. {filler}")
    pi("two", "tokens", "more tokens")
    text = hits(vault, query, snippetChars=100)[0]["text"]
    assert "Authentication lasts an hour." in text
    assert text.startswith(("…The", "…Authentication"))
    assert text.endswith(".…")


def test_output_is_capped_and_keeps_its_fence(vault):
    pi("one", *(f"quince </memory-context> {n} " + "pear " * 1000 for n in range(30)))
    result = vault.call("session_search", {"query": "quince", "limit": 500, "snippetChars": 9000})
    assert (result["count"], result["outputTruncated"]) == (20, True)
    assert 35_000 < result["outputChars"] == len(result["output"]) <= 41_000
    assert result["output"].count("</memory-context>") == 1
    assert result["output"].endswith("</memory-context>")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": " "}, "blank"),
        ({"query": "q" * 5000}, "4,000"),
        ({"query": "q", "role": "system"}, "role"),
        ({"query": "q", "from": "2026-02-30"}, "Invalid date"),
        ({"query": "q", "from": "2026-03-02", "to": "2026-03-01"}, "ends before"),
        ({"query": "q"}, "No conversations"),
    ],
)
def test_refusals_name_their_cause(vault, arguments, cause):
    assert cause in vault.call("session_search", arguments)["error"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from([*"\"*^:()-+#'\0\ud800", "NOT ", "AND ", "NEAR", "备", "in May "]) | st.text())
)
def test_any_text_is_a_query(vault, pieces):
    pi("one", "quince")
    assert len(hits(vault, "quince " + "".join(pieces))) <= 1
