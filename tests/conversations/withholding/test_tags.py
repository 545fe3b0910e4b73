import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.conversations.withholding import tags


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("Draft it. <private>I am leaving</private>", "Draft it."),
        ('a <PRIVATE why="hr" >x\ny</Private > b', "a b"),
        ("a <private>x</private> b <private>y</private> c", "a b c"),
        ("a <private>x <private>y</private> z</private> b", "a b"),
        ("a <private>x <private>y</private> z", "a"),
        ("a <private>x `</private>` y", "a"),
        ("```\nkey=<private>x</private>\n```", "```\nkey= ```"),
    ],
)
def test_spans(text, public):
    assert tags.public(text) == public


@pytest.mark.parametrize(
    "text",
    [
        "Wrap it in `<private>` and `</private>`.",
        "The log says:\n```\nuser <private> signed in\n```\nWhy?",
        "ssh -i <private key> host, <private-ip>, <privateKey>, <private/> and </private>",
    ],
)
def test_mentions_and_lookalikes_stay(text):
    assert (tags.public(text), tags.private(text)) == (text, [])


@given(st.lists(st.sampled_from(["<private>", "</private>", " a ", "\n"]), max_size=20))
def test_exactly_the_words_outside_every_tag_stay(pieces):
    depth = outside = 0
    for piece in pieces:
        depth = max(0, depth + (piece == "<private>") - (piece == "</private>"))
        outside += piece == " a " and not depth
    assert tags.public("".join(pieces)).split().count("a") == outside
