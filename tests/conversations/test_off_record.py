"""Whole conversations that are off the record, taken off through the hook as a host would."""

import json
from pathlib import Path

import pytest

from tests.conversations.hosts import (
    ANCHORS,
    append,
    claude,
    claude_fork,
    claude_message,
    claude_subagent,
    codex,
    codex_child,
    pi,
    pi_fork,
    ranges,
    said,
)
from tests.hosts.scripted_hosts import settle
from tests.learning.proposals.test_additions import offer
from tests.support import cli_json, configure, holds_anywhere
from vault_memory.api import lifecycle, off_record, tools
from vault_memory.api.client import Caller, Client
from vault_memory.base import job_queue
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.learning.proposals import waiting


def client(home, session, host="claude-code"):
    return Client.of(Home(home), Caller(actor=host, cwd=Path.home(), session=session))


def hook(name, transcript, env=None, **fields):
    event = {"hook_event_name": name, "session_id": transcript.stem, "transcript_path": str(transcript)}
    return cli_json("hook", "claude-code", stdin=json.dumps(event | fields), env=env)


def test_the_command_erases_what_is_indexed_and_drops_the_jobs(vault, home, user_home):
    path = claude("secret", "quince zanzibar", "zanzibar it is")
    claude_subagent("secret", "Look up zanzibar", "Found zanzibar")
    claude("other", "quince in public")
    assert said(vault, "zanzibar")
    for session in ("secret", "other"):
        job_queue.request(
            Home(home), Job(kind="review", host="claude-code", session=session, not_before=9e99)
        )

    answer = hook("UserPromptSubmit", path, prompt=" Memory off\n")
    assert answer["decision"] == "block"
    assert "`vault-memory undo --session secret`" in answer["reason"]
    assert [job.session for job in job_queue.waiting(Home(home))] == ["other"]
    settle(user_home)
    assert not holds_anywhere(home, "zanzibar")

    append(path, claude_message("secret", "quince again", n=50))
    claude_fork(claude_fork(path, "fork", "quince forked"), "fork-of-fork", "quince twice")
    (home / "data" / "sessions.db").unlink()
    assert said(vault, "quince") == ["quince in public"]
    configure(home, ANCHORS)
    assert [session for session, _, _ in ranges(vault, "all:\n- quince")] == ["other"]


def test_a_request_about_the_whole_conversation_is_the_command(vault, home, user_home):
    path = claude("secret", "quince zanzibar")
    claude("other", "Hello")
    hook("UserPromptSubmit", path, prompt="Please don't save this conversation, it is about a colleague.")
    assert "off the record" in hook("Stop", path)["systemMessage"]
    assert "systemMessage" not in hook("UserPromptSubmit", path, prompt="No, use pnpm, not npm")
    settle(user_home)
    assert (said(vault, "quince"), vault.entries()) == ([], [])


def test_proposals_that_quote_it_go_with_it(vault, home):
    claude("past", "Hello")
    proposal = offer(vault, "Harvests are weighed in grams", "in grams", session="open")
    offer(vault, "A merger closes in May", "the merger", session="secret", into=proposal.id)
    offer(vault, "Invoices go out every March", "in March", session="past")

    def sessions():
        return {one.session_of(c) for one in waiting(client(home, "open").store) for c in one.changes}

    cli_json("sessions", "forget", "past", "--yes")
    assert sessions() == {"open", "secret"}
    off_record.take(client(home, "secret"), None)
    off_record.erase(client(home, "secret"))
    assert sessions() == {"open"}


def test_the_variable_works_before_there_is_a_transcript_and_outlasts_its_process(vault, home, user_home):
    path = user_home / ".claude/projects/-srv-orchard/secret.jsonl"
    hook("UserPromptSubmit", path, env={"VAULT_MEMORY_OFF": "1"}, prompt="No, use pnpm, not npm")
    claude("secret", "No, use pnpm, not npm")
    claude("other", "Hello")
    assert said(vault, "pnpm") == []
    settle(user_home)
    lifecycle.Conversation(client(home, "secret"), path).record("prompted", prompt="No, use uv, not pip")
    assert vault.entries() == []


@pytest.mark.parametrize("value", ["", "0", "False"])
def test_a_variable_that_says_no(home, monkeypatch, value):
    monkeypatch.setenv("VAULT_MEMORY_OFF", value)
    assert not off_record.keep(client(home, "open"), None)


def test_forks_and_subagents_follow_their_parent_but_not_the_other_way(vault, home):
    first, second = (f"0000000{n}-0000-4000-8000-000000000000" for n in (1, 2))
    parent = pi(first, "quince first")
    off_record.take(client(home, second, "pi"), fork := pi_fork(parent, second, "quince second"))
    pi_fork(fork, "third", "quince third", day="2026-03-10")
    off_record.take(client(home, "main", "codex"), codex("main", "quince main"))
    codex_child("helper", "main", "explorer", "quince brief", "quince report")
    original = claude("original", "Hello")
    off_record.take(client(home, "branch"), claude_fork(original, "branch", "quince branch"))
    append(original, claude_message("original", "quince later", n=120))
    assert said(vault, "quince") == ["quince first", "quince later"]


def test_a_model_can_read_but_not_write(vault, home):
    entry = vault.add("Crates hold twenty kilos").entry
    off_record.take(client(home, "secret"), path := claude("secret", "Hello"))
    claude_fork(path, "fork", "Hello again")
    writes = [
        ("memory_add", {"target": "memory", "content": "Zanzibar"}),
        ("memory_replace", {"id": entry.id, "content": "Zanzibar"}),
        ("memory_remove", {"id": entry.id}),
        (
            "skill_manage",
            {"action": "create", "name": "z", "description": "Z", "scope": "global", "content": "Z"},
        ),
    ]
    for caller in (client(home, "secret"), client(home, "fork")):
        for name, arguments in writes:
            assert "off the record" in tools.call(caller, name, arguments)["error"]
        assert tools.call(caller, "memory_search", {"query": "crates"})["hits"]
        assert tools.call(caller, "skill_manage", {"action": "view"})["success"]
    assert tools.call(client(home, "open"), *writes[0])["success"]
