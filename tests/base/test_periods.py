"""The periods that a query can name."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.base.periods import named_period

NOW = datetime(2026, 6, 17, 15, 30, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("what broke in March?", "2026-03-01", "2026-04-01"),
        ("in December", "2025-12-01", "2026-01-01"),
        ("in May", "2026-05-01", "2026-06-01"),
        ("the October outage", "2025-10-01", "2025-11-01"),
        ("Sept. 2023", "2023-09-01", "2023-10-01"),
        ("on 8 May 2023", "2023-05-08", "2023-05-09"),
        ("May 8th, 2023", "2023-05-08", "2023-05-09"),
        ("on the 3rd of May", "2026-05-03", "2026-05-04"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("31 February 2023", "2023-02-01", "2023-03-01"),
        ("in 2023", "2023-01-01", "2024-01-01"),
        ("today", "2026-06-17", "2026-06-18"),
        ("Yesterday", "2026-06-16", "2026-06-17"),
        ("the day before yesterday", "2026-06-15", "2026-06-16"),
        ("last Wednesday", "2026-06-10", "2026-06-11"),
        ("this week", "2026-06-15", "2026-06-22"),
        ("last week", "2026-06-08", "2026-06-15"),
        ("last month", "2026-05-01", "2026-06-01"),
        ("last year", "2025-01-01", "2026-01-01"),
        ("3 days ago", "2026-06-14", "2026-06-15"),
        ("two months ago", "2026-04-01", "2026-05-01"),
        ("in the last two weeks", "2026-06-03", "2026-06-18"),
        ("the last week of August 2023", "2023-08-01", "2023-09-01"),
    ],
)
def test_periods(text, start, end):
    period = named_period(text, NOW)
    assert (str(period.start.date()), str(period.end.date())) == (start, end)


@pytest.mark.parametrize(
    "text",
    ["this may fail", "step 2 may fail", "RSA 2048", "in marketing", "the dec flag", "port 2023", "ask June"],
)
def test_what_only_looks_like_a_date(text):
    assert named_period(text, NOW) is None


def test_days_are_those_of_the_asker():
    now = datetime(2026, 6, 17, 1, tzinfo=timezone(timedelta(hours=9)))
    assert datetime(2026, 6, 16, 15, 30, tzinfo=UTC) in named_period("today", now)


PIECES = [
    "in",
    "on",
    "last",
    "past",
    "ago",
    "may",
    "feb",
    "0",
    "29",
    "999",
    "2023",
    "2023-00-99",
    "years",
    "a",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6))
def test_any_text_names_a_real_period_or_none(pieces):
    period = named_period(" ".join(pieces), NOW)
    assert period is None or period.start < period.end
