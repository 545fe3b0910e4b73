import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.search.language.query import parse


def spellings(text):
    return [word.spelling for word in parse(text).words]


@pytest.mark.parametrize(
    ("text", "required", "excluded"),
    [
        ("red or not blue?", [], []),
        ("red OR blue", [], []),
        ('"red car" fast', [["red car"]], []),
        ("“red car”", [["red car"]], []),
        ('"red car', [], []),
        ('blue OR "red car"', [["blue", "red car"]], []),
        ("(red OR blue) AND car", [["red", "blue"], ["car"]], []),
        ("car NOT red", [], ["red"]),
        ("car AND NOT (red OR blue)", [["car"]], ["red", "blue"]),
        ("push --force -f", [], []),
        ("AND car OR", [], []),
        ('"red AND blue"', [["red and blue"]], []),
    ],
)
def test_operators(text, required, excluded):
    query = parse(text)
    assert [[" ".join(phrase) for phrase in group] for group in query.required] == required
    assert [" ".join(phrase) for phrase in query.excluded] == excluded


def test_stop_words_count_only_when_there_is_nothing_else():
    assert spellings("what is the port") == ["port"]
    assert spellings("what is it") == ["what", "is", "it"]


def test_not_and_acronyms_are_words():
    assert spellings("is not in the US") == ["not", "us"]


def test_the_plain_form_keeps_every_word():
    plain = parse('"red car" NOT blue').plain()
    assert not plain.has_operators
    assert [word.spelling for word in plain.words] == ["red", "car", "not", "blue"]


@given(st.lists(st.sampled_from(["AND", "OR", "NOT", '"', "(", ")", " ", " ", "*"]) | st.text(max_size=5)))
def test_any_text_is_a_query(pieces):
    query = parse("".join(pieces))
    assert len({word.term for word in query.words}) == len(query.words)
    assert all(word.weight > 0 for word in query.words)
    assert all(phrase for group in (*query.required, query.excluded) for phrase in group)
