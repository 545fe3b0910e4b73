"""Rewinds, tool runs and models."""

import json
from dataclasses import astuple

import pytest

from tests.conversations import hosts
from tests.conversations.transcripts.support import (
    claude,
    claude_call,
    claude_result,
    codex,
    event,
    item,
    meta,
    opened,
    pi,
    standing,
)
from vault_memory.conversations.transcripts import codex_files, reader, steps


def prompt(name, parent):
    return claude(name, uuid=name, parentUuid=parent)


def reply(name, parent):
    return claude(name, "assistant", uuid=name, parentUuid=parent)


def other(name, parent, **more):
    return {"type": "system", "sessionId": "s", "uuid": name, "parentUuid": parent, **more}


START = [prompt("A", None), reply("a", "A"), prompt("B", "a"), reply("b", "B")]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([prompt("C", "a"), reply("c", "C")], "AaCc"),
        ([prompt("C", None)], "C"),
        ([prompt("C", "a"), prompt("D", "b")], "AaBbD"),
        ([prompt("C", "a"), other("late hook", "b")], "AaC"),
        ([reply("p", "b"), claude_result("") | {"uuid": "r", "parentUuid": "b"}, prompt("C", "r")], "AaBbpC"),
        ([other("progress", "B"), prompt("C", "progress")], "AaBbC"),
        ([other("summarised", None, logicalParentUuid="a"), prompt("C", "summarised")], "AaBbC"),
        ([prompt("C", "lost line")], "AaBbC"),
        ([*START[:2], prompt("C", "b")], "AaBbC"),
    ],
)
def test_only_a_prompt_from_an_earlier_point_rewinds_claude_code(more, expected):
    assert "".join(standing(*START, *more)) == expected


def test_pi_can_branch_at_any_message():
    tree = [("A", None), ("a", "A"), ("b", "a"), ("C", "a")]
    records = [pi("user" if n.isupper() else "assistant", n) | {"id": n, "parentId": up} for n, up in tree]
    assert standing(*records) == ["A", "a", "C"]


@pytest.mark.parametrize(("turns", "expected"), [(0, "ABbC"), (1, "AC"), (10**12, "C")])
def test_codex_rolls_back_a_number_of_turns(turns, expected):
    before = [meta(), codex("A"), codex("B"), event("agent_message", message="b")]
    assert "".join(standing(*before, event("thread_rolled_back", num_turns=turns), codex("C"))) == expected


def test_the_files_that_codex_starts_at_each_rewind_are_joined(tmp_path):
    session = "0" * 36

    def part(suffix, start, *texts):
        records = [record | {"ordinal": n} for n, record in enumerate([meta(), *map(codex, texts)], start)]
        return hosts.save(
            tmp_path / f"sessions/2026/rollout-2026-03-04T12-00-00-{session}{suffix}.jsonl", records
        )

    for path in (part("", 0, "A", "B"), part("_" + "1" * 36, 2, "C", "D"), part("_" + "2" * 36, 4, "E")):
        with codex_files.opened_whole(str(path)) as file:
            header = reader.opening(file, str(path)).header
            found = [(turn.line, turn.message.text) for turn in steps.steps(file, header)]
        assert found == [(2, "A"), (5, "C"), (8, "E")]


def runs(*records):
    return [astuple(step) for step in steps.steps(*opened(records)) if isinstance(step, steps.ToolRun)]


def test_parallel_calls_are_matched_with_their_results():
    assert runs(
        claude_call("Bash", "1", description="Test", command="make"),
        claude_call("WebFetch", "2", prompt="Sum up", url="https://example.com"),
        claude_result([{"type": "text", "text": "page"}], "2"),
        claude_result("no rule", "1", is_error=True),
    ) == [
        ("WebFetch", "https://example.com", "page", False, True, 3),
        ("Bash", "make", "no rule", True, False, 4),
    ]


def test_pi_has_the_models_commands_and_the_users():
    call = {"type": "toolCall", "id": "1", "name": "bash", "arguments": {"command": "curl example.com"}}
    assert runs(
        pi("assistant", [call]),
        pi("toolResult", "page", toolCallId="1"),
        pi("bashExecution", command="make", output="no rule", exitCode=2),
    ) == [("bash", "curl example.com", "page", False, True, 2), ("bash", "make", "no rule", True, False, 3)]


def output(text):
    return item("function_call_output", call_id="1", output=text)


ENDED = {"type": "CommandExecution", "id": "1", "command": ["sh", "-c", "make"], "exit_code": 2}
FAILED = event("item_completed", item=ENDED | {"aggregated_output": "no rule"})
EXITED = output("Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nno rule")


@pytest.mark.parametrize(
    "ending",
    [
        [output(json.dumps({"output": "no rule", "metadata": {"exit_code": 2}}))],
        [EXITED],
        [FAILED, EXITED],
        [output("Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\n"), FAILED],
    ],
)
def test_a_failed_command_of_codex_is_one_run(ending):
    call = item("function_call", call_id="1", name="shell", arguments='{"command": ["bash", "-lc", "make"]}')
    assert [run[1:4] for run in runs(meta(), call, *ending)] == [("make", "no rule", True)]


def test_every_model_that_answered_is_named():
    answer, context = (
        event("agent_message", message="ok"),
        {"type": "turn_context", "payload": {"model": "m"}},
    )
    resumed = event("thread_settings_applied", thread_settings={"model_provider_id": "local"})
    records = [meta(model_provider="openai"), context, answer, resumed, answer]
    assert [model for _, model in steps.models(*opened(records))] == [("openai", "m"), ("local", "m")]
    [(_, model)] = steps.models(*opened([pi("assistant", "ok", provider="ollama", model="q")]))
    assert model == ("ollama", "q")
