import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scripted_model import add, operations
from vault_memory.learning.model.operations import UnusableAnswerError, parse

ANSWER = operations(add('Write {"a": [1,]} as it is'))
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.sampled_from(["add", "remove", "user"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)
KEYS = st.sampled_from(["action", "target", "content", "id", "ids", "old_text", "category", "reason"])


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f'Sure, a 5" {{list}}:\n```json\n{ANSWER}\n```\nAnything else?',
        f'The form is {{"operations": []}}, so: {ANSWER}',
        f"<think>{operations(add('a draft'))}</think>{ANSWER}",
        f"{ANSWER}\n⧉ copy assistant: /cp 1a2b",
        ANSWER[:-2] + ",\n],}",
    ],
)
def test_json_is_found_in_whatever_surrounds_it(text):
    assert [operation.content for operation in parse(text).operations] == ['Write {"a": [1,]} as it is']


def test_an_answer_cut_anywhere_is_unusable():
    for end in range(len(ANSWER)):
        with pytest.raises(UnusableAnswerError):
            parse(ANSWER[:end])


@pytest.mark.parametrize(
    "text", ['{"operations": "none"}', '{"operations": []} No: ' + ANSWER[:-5], '{"a":' * 100_000], ids=len
)
def test_other_json_is_unusable(text):
    with pytest.raises(UnusableAnswerError):
        parse(text)


@given(st.lists(VALUES | st.dictionaries(KEYS, VALUES), max_size=4))
def test_every_item_is_either_an_operation_or_skipped(items):
    answer = parse(json.dumps({"operations": items}))
    assert len(answer.operations) + len(answer.skipped) == len(items)


@given(
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1),
    st.text().filter(lambda t: "{" not in t),
)
def test_content_survives_any_prose(content, prose):
    assert parse(prose + operations(add(content)) + prose).operations[0].content == content
