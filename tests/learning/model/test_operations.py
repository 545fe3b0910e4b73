import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scripted_model import add, operations
from vault_memory.learning.model.operations import UnusableAnswerError, parse

ANSWER = operations(add('Write {"a": [1,]} as it is'))
DRAFT = operations(add("a draft"))
TAGS = [
    ("<think>", "</think>"),
    ("Sure.\n<Thinking>", "</Thinking>"),
    ('<reasoning effort="low">', "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("Thinking...\n", "\n...done thinking.\n"),
]
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.sampled_from(["add", "remove", "user"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)
KEYS = st.sampled_from(
    ["action", "target", "content", "id", "ids", "old_text", "category", "reason", "support"]
)


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f'Sure, a 5" {{list}}:\n```json\n{ANSWER}\n```\nAnything else?',
        f'The form is {{"operations": []}}, so: {ANSWER}',
        f"<think>{operations(add('a draft'))}</think>{ANSWER}",
        f"Hmm. {DRAFT} Wait, no.</think>\n{ANSWER}",
        f"Let me see. It is about `<think>` tags.\n{ANSWER}\nLet me know if that helps.",
        f"{ANSWER}<reflection>{DRAFT} is the other choice</reflection>",
        f"{ANSWER}\n⧉ copy assistant: /cp 1a2b",
        ANSWER[:-2] + ",\n],}",
    ],
)
def test_json_is_found_in_whatever_surrounds_it(text):
    assert [operation.content for operation in parse(text).operations] == ['Write {"a": [1,]} as it is']


@pytest.mark.parametrize(("opening", "closing"), [("", ""), *TAGS])
def test_an_answer_cut_anywhere_is_unusable(opening, closing):
    reply = f"{opening}{DRAFT} is one way.{closing}{ANSWER}" if opening else ANSWER
    assert parse(reply) == parse(ANSWER)
    for end in range(len(reply)):
        with pytest.raises(UnusableAnswerError):
            parse(reply[:end])


def test_a_memory_may_mention_reasoning_tags():
    text = "Wait: qwen3 ends with </think>, and starts with <think>"
    assert parse(operations(add(text))).operations[0].content == text


@pytest.mark.parametrize("support", ["use pnpm", ["use pnpm", 7, " "], {"quote": "use pnpm"}])
def test_support_is_read_in_each_form(support):
    assert parse(operations(add("Use pnpm", support=support))).operations[0].support == ("use pnpm",)


@pytest.mark.parametrize(
    "text",
    [
        '{"operations": "none"}',
        '{"operations": []} No: ' + ANSWER[:-5],
        DRAFT + ' Or: {"oper',
        DRAFT + "</think>",
        f"One option is {DRAFT}. But wait, did the user say so?",
        f"Okay, let me look. Something like {DRAFT} would cover the",
        '{"a":' * 100_000,
    ],
    ids=len,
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
