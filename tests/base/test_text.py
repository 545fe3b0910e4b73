import pytest

from vault_memory.base.text import sentence_ends, sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use port 8080. Is it free? Yes!", ["Use port 8080.", "Is it free?", "Yes!"]),
        ("Pin v1.2.3 of a.js, e.g. in CI", ["Pin v1.2.3 of a.js, e.g. in CI"]),
        ("# Title\n\nOne.  \n- two\n", ["# Title", "One.", "- two"]),
        ("用户住在柏林。他喜欢茶吗？", ["用户住在柏林。", "他喜欢茶吗？"]),
        (" \n", []),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_a_sentence_end_includes_the_line_breaks_after_it():
    assert sentence_ends("One.\n\nTwo. Three") == [6, 11]
