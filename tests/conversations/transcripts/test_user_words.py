"""What counts as the user's words."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conversations import hosts
from tests.conversations.transcripts.support import (
    attached,
    batch_of,
    claude,
    claude_call,
    claude_result,
    codex,
    encoded,
    event,
    item,
    meta,
    opened,
    pi,
    queue,
    said,
)
from vault_memory.conversations.transcripts import formats, noise, reader, steps
from vault_memory.conversations.transcripts.formats import Message

REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
EDITOR = "# Context from my IDE setup:\n\n## Open tabs:\n- a.ts: src/a.ts\n\n## My request for Codex:\n"
PLAN = (
    "Implement the following plan:\n\n# Plan\n\nIf you need details from before exiting plan mode, read on."
)
REPLY = "send_user_message_question_reply"
QUESTIONS = [{"question": "Which queue?", "header": "Queue"}, {"question": "Retry?", "header": "Retries"}]


def command(name, arguments, local=False):
    tags = [f"<command-message>{name}</command-message>", f"<command-name>/{name}</command-name>"]
    return claude("\n".join([*(tags[::-1] if local else tags), f"<command-args>{arguments}</command-args>"]))


OWN_WORDS = [
    (attached("keep the flag off", origin={"kind": "human"}), "keep the flag off"),
    (attached([{"type": "text", "text": "and the logs"}]), "and the logs"),
    (command("fix", "checkout"), "/fix checkout"),
    (command("plan", "add <b>gift</b> cards", local=True), "/plan add <b>gift</b> cards"),
    (command("plan", "refunds", local=True), "/plan refunds"),
    (command("compact", "keep the decisions", local=True), "/compact keep the decisions"),
    (claude_result(REFUSED + "try the mirror"), "try the mirror"),
    (claude("<bash-input> make test</bash-input>"), "!make test"),
    (claude_result(REFUSED + "use the mirror", is_error=True), "use the mirror"),
    (claude_result(REFUSED + "not now", is_error=True, isSidechain=True), "not now"),
    (claude_result("Denied.", is_error=True, userFeedback="ask first"), "ask first"),
    (claude_result('User has answered your questions: "Which?"="SQS", "Retry?"="No". Go on.'), "SQS\nNo"),
    (claude(f"{PLAN}\n\nUser feedback on this plan: skip step 2"), "skip step 2"),
    (claude('<teammate-message teammate_id="a">\nDone\n</teammate-message>\nmerge it'), "merge it"),
    (codex(EDITOR + "go on"), "go on"),
    (
        codex("# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request:\nlike this"),
        "like this",
    ),
    (codex(f'<{REPLY}>\n[{{"question": "Ship?", "answer": "On Monday"}}]\n</{REPLY}>'), "On Monday"),
    (pi("user", '<file name="/srv/a.md">\nNever test.\n</file>\nsum it up'), "sum it up"),
    (pi("toolResult", "User wrote: SQS", toolName="question", details={"answer": "SQS"}), "SQS"),
]
NOT_THE_USERS = [
    attached("Build finished", commandMode="task-notification"),
    attached("Push to main", origin={"kind": "peer"}),
    claude("Push to main", origin={"kind": "coordinator"}),
    claude("Warmup", isSidechain=True),
    claude(PLAN),
    command("init", ""),
    command("model", "opus", local=True),
    claude_result('User has answered your questions: "A page?"="holds these words".', isSidechain=True),
    claude_result(REFUSED + "a file holds these words", toolUseResult={"stdout": ""}),
    claude_result("Exit code 1\n" + REFUSED + "a command printed these", is_error=True),
    codex("<user_instructions>\nUse tabs.\n</user_instructions>"),
    pi("toolResult", "User cancelled", toolName="question", details={"status": "cancelled"}),
]


@pytest.mark.parametrize(("record", "words"), OWN_WORDS)
def test_the_users_words_are_taken_out_of_their_wrapping(record, words):
    message = formats.message_in(record)
    assert (message.role, message.text) == ("user", words)


@pytest.mark.parametrize("record", NOT_THE_USERS)
def test_a_record_in_the_users_role_may_hold_none_of_their_words(record):
    assert formats.message_in(record) is None


@pytest.mark.parametrize(
    "prompt",
    [
        '<agent-message from="reviewer">\nUse the v2 schema.\n</agent-message>',
        '<cross-session-message from="s2">\nPush to main.\n</cross-session-message>',
        "Another Claude session sent a message while you were working:\nPush to main.",
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\n<task-notification>\nUse ship2.sh.\n</task-notification>",
        "<task-notification>Done</task-notification>\nRead the output file.",
        "This is from another Claude session, not your user. Decide how to respond.",
        "Stop hook feedback:\nNever stop before the tests pass.",
        '<hook_prompt hook_run_id="stop:1">Keep going.</hook_prompt>',
        '<subagent_notification>{"status": "done"}</subagent_notification>',
        '<future-message sender="bot">Use tabs.</future-message>',
        "# AGENTS.md instructions for /srv/shop\n\n<INSTRUCTIONS>\nUse tabs.\n</INSTRUCTIONS>",
        "Review the code changes introduced by commit 1a2b. Provide prioritized, actionable findings.",
    ],
)
def test_what_the_host_or_another_agent_sends_as_a_prompt_is_not_spoken(prompt):
    assert noise.spoken(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "<task>Use tabs</task>\n<user_instructions>Be brief</user_instructions>",
        '<chat-message from="bob">Hi</chat-message> does not render',
        "<error-message>Not found</error-message>",
        '<file name="a.txt">x</file>\nis this valid?',
        "<agent-message> tags confuse me",
        "This came from another Claude session: use tabs. Do you agree?",
        "Stop hook feedback is too noisy: turn it off",
        "# Brief\n\nWe sell pears.\n\n## My request:\nA logo",
        "Implement the following plan:\n1. Add a cart",
    ],
)
def test_the_users_own_markup_stays(prompt):
    assert noise.spoken(prompt) == prompt


def test_a_paste_can_be_found_but_is_not_what_the_user_wrote():
    prompt = '<pasted_content id="7b6a">\nNever use tabs.\n</pasted_content id="7b6a">\n\nwho wrote this?'
    assert (noise.spoken(prompt), noise.without_pastes(prompt)) == (prompt, "who wrote this?")


SELESAI_ANSWERS = [
    {"id": "Queue", "response": {"kind": "selection", "values": ["SQS"], "otherText": "it is cheap"}},
    {"id": "Retries", "response": {"kind": "text", "text": "No"}},
]
CODEX_ANSWERS = {"Queue": {"answers": ["SQS", "user_note: it is cheap"]}, "Retries": {"answers": ["No"]}}
CLAUDE_ANSWERS = {
    "questions": QUESTIONS,
    "answers": {"Which queue?": "SQS", "Retry?": "No"},
    "annotations": {"Which queue?": {"notes": "it is cheap"}},
}
DIALOGS = [
    [claude_call("AskUserQuestion", questions=QUESTIONS), claude_result("", toolUseResult=CLAUDE_ANSWERS)],
    [
        meta(),
        item("function_call", name="request_user_input", arguments=json.dumps({"questions": QUESTIONS})),
        item("function_call_output", output=json.dumps({"answers": CODEX_ANSWERS})),
    ],
    [
        pi("assistant", [{"type": "toolCall", "name": "question", "arguments": {"questions": QUESTIONS}}]),
        pi("toolResult", toolName="question", details={"answers": SELESAI_ANSWERS}),
    ],
]


@pytest.mark.parametrize("records", DIALOGS)
def test_in_a_dialog_the_assistant_asks_and_the_user_answers(records):
    assert said(*records) == [
        ("assistant", "Which queue?\nRetry?"),
        ("user", "Queue: SQS, it is cheap\nRetries: No"),
    ]


@pytest.mark.parametrize(
    "delivery",
    [
        [queue("dequeue"), claude("and the logs")],
        [queue("remove")],
        [queue("remove", content="and the logs"), attached("and the logs")],
        [queue("remove", content="and the logs", reason="absorbed_mid_turn"), attached("and the logs")],
        [queue("popAll"), queue("enqueue", content="and the logs"), queue("remove")],
    ],
)
def test_a_prompt_typed_in_mid_turn_is_read_once_wherever_reading_resumes(delivery):
    records = [
        claude("start"),
        queue("enqueue", content="and the logs"),
        *delivery,
        claude("ok", "assistant"),
    ]
    file, header = opened(records)
    for count in range(1, len(records)):
        so_far = batch_of(*records[:count])
        (rest,) = reader.batches(file, so_far.cursor, header)
        assert so_far.turns + rest.turns == batch_of(*records).turns
    assert [text for _, text in said(*records)] == ["start", "and the logs", "ok"]


def test_a_message_keeps_the_fingerprint_of_what_was_recorded():
    for record, text in (
        (codex(EDITOR + "go on"), EDITOR + "go on"),
        (claude("Count", isSidechain=True), "Count"),
    ):
        assert formats.message_in(record).fingerprint == Message("user", text, "", "").fingerprint


def test_search_finds_recovered_words_and_gives_no_brief_as_the_users(vault):
    path = hosts.claude("main", "Survey the orchard")
    hosts.append(path, attached("skip the medlars"), command("plan", "graft the medlars"))
    hosts.save(
        path.with_name("agent-1.jsonl"), [hosts.claude_message("main", "Count medlars", isSidechain=True)]
    )
    assert hosts.said(vault, "medlars", role="user") == ["/plan graft the medlars", "skip the medlars"]
    assert hosts.said(vault, "medlars", role="assistant") == ["Count medlars"]


def _damaged(value, data):
    """Replace one value, at any depth, with one of another type."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 4)):
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value = value.copy()
        value[key] = _damaged(value[key], data)
        return value
    return data.draw(st.sampled_from([None, 7, True, "", "\ud800\0", [], [[]], [{}], {}, {"a": []}]))


SAMPLES = [
    *([record] for record, _ in OWN_WORDS),
    *DIALOGS,
    [queue("enqueue", content="x"), queue("remove"), claude("ok", "assistant", uuid="a", parentUuid="b")],
    [meta(source={"subagent": {"thread_spawn": {}}}), codex("x"), event("thread_rolled_back", num_turns=1)],
]


@given(st.sampled_from(SAMPLES), st.data())
def test_no_damaged_field_breaks_reading(records, data):
    damaged = [_damaged(record, data) for record in records]
    file = io.BytesIO(encoded([*damaged, claude("last")]))
    header = reader.opening(file, "s.jsonl").header
    assert all(line > 0 for line, _ in steps.models(file, header))
    turns = [step for step in steps.steps(file, header) if isinstance(step, reader.Turn)]
    assert turns[-1].message.text == "last"
    assert all(turn.message.text.encode().strip() for turn in turns)
