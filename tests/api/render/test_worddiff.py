import re

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.api.render import worddiff

TEXTS = st.lists(st.sampled_from(["a", "b", "1.10", "é", "部", ",", " ", "  ", "\t", "\n"]), max_size=12).map(
    "".join
)


def shown(old, new):
    return click.unstyle(worddiff.difference(old, new))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Use npm here", "Use pnpm here", "Use [-npm-]{+pnpm+} here"),
        ("Pin 1.10.", "Pin 1.12.", "Pin [-1.10-]{+1.12+}."),
        ("Do not push", "Do push", "Do [-not-] push"),
        ("Deploy today", "Deploy", "Deploy [-today-]"),
        ("星期二", "星期三", "星期[-二-]{+三+}"),
        ("one\ntwo", "one\nnew\ntwo", "one\n{+new+}\ntwo"),
    ],
)
def test_only_the_changed_words_are_marked(old, new, expected):
    assert shown(old, new) == expected


@given(st.text())
def test_tokens_lose_nothing(text):
    assert "".join(worddiff.tokens(text)) == text


@given(TEXTS, TEXTS)
def test_both_texts_can_be_read_from_the_difference(old, new):
    def without(dropped, text):
        return re.sub(r"\[-|-]|{\+|\+}|\s", "", re.sub(dropped, "", text))

    both = shown(old, new)
    if "unchanged lines" not in both:
        assert without(r"{\+.*?\+}", both) == "".join(old.split())
        assert without(r"\[-.*?-]", both) == "".join(new.split())


def test_long_texts_show_the_change_and_little_else():
    lines = [f"line {number}" for number in range(5000)]
    assert len(shown("\n".join(lines), "\n".join([*lines[:2500], "new", *lines[2500:]])).split("\n")) == 11
    assert shown("a b " * 20_000, "c d " * 20_000).startswith("[-a b a b")
