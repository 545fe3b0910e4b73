"""Whose model a job may use. A script stands in for each host, and notes how it was run."""

import json
import os
import sys
import time
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from tests.conversations import hosts
from tests.conversations.transcripts.support import codex, event, meta
from tests.learning.support import learning, let_pauses_pass
from tests.support import cli_json, configure, write
from vault_memory.api.client import Caller, Client
from vault_memory.api.consolidation import consolidate
from vault_memory.api.entries import EntryFilter
from vault_memory.api.lifecycle import Conversation
from vault_memory.api.models import choose_host
from vault_memory.base import job_queue, records
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.config.hosts import profile_for
from vault_memory.config.settings import Config
from vault_memory.learning import worker
from vault_memory.learning.model import ModelChoice, accounts, command
from vault_memory.learning.model.print_modes import print_mode_for

HOST = """\
import json, os, pathlib, sys
settings = pathlib.Path(os.environ.get("CODEX_HOME", ""), "config.toml")
call = {"argv": sys.argv, "env": dict(os.environ), "prompt": sys.stdin.read()}
call["settings"] = settings.read_text() if settings.exists() else ""
print(json.dumps(call), file=open(pathlib.Path.home() / "calls", "a"))
if os.environ.get("DOWN") in (pathlib.Path(sys.argv[0]).name, sys.argv[-1]):
    sys.exit("It is down")
print('{"operations": []}')
"""
PRIVATE = 'model_providers.private = { name = "p", base_url = "http://127.0.0.1:1/%s" }\n'


@pytest.fixture(autouse=True)
def calls(home, vault, user_home, monkeypatch):
    configure(home, "flushMinTurns = 1")
    for name in ("claude", "codex"):
        write(user_home, f"bin/{name}", f"#!{sys.executable} -S\n{HOST}")
        (user_home / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{user_home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda: [json.loads(line) for line in records.read_text(user_home / "calls").splitlines()]


def transcript(host, session, text, provider):
    """Add an exchange to a conversation's transcript."""
    if host == "codex":
        said = [("user_message", text), ("agent_message", "Done")]
        lines = [
            {"type": "session_meta", "payload": {"id": session, "cwd": "/", "model_provider": provider}},
            *({"type": "event_msg", "payload": {"type": kind, "message": words}} for kind, words in said),
        ]
    else:
        common = {"sessionId": session, "cwd": "/", "requestedModel": "large"}
        said = [("user", text), ("assistant", "Done")]
        lines = [
            {"type": "api-request-route", "provider": provider, "sessionId": session},
            *({"type": role, "message": {"role": role, "content": words}, **common} for role, words in said),
        ]
    path = path_of(host, session)
    write(path.parent, path.name, records.read_text(path) + "".join(f"{json.dumps(one)}\n" for one in lines))
    return path


def path_of(host, session):
    return profile_for(host).transcript_folders[0] / f"rollout-{session}.jsonl"


def converse(home, host="claude-code", session="s1", text="The barn is red", provider="openai"):
    client = Client.of(Home(home), Caller(actor=host, cwd=home.parent, session=session))
    conversation = Conversation(client, path_of(host, session))
    conversation.record("started")
    conversation.record("prompted", prompt=text)
    transcript(host, session, text, provider)
    conversation.record("turn_ended")
    conversation.record("ended")


@pytest.mark.parametrize(
    ("host", "variable"),
    [
        ("claude-code", "ANTHROPIC_API_KEY"),
        ("claude-code", "ANTHROPIC_BASE_URL"),
        ("claude-code", "CLAUDE_CODE_USE_BEDROCK"),
        ("claude-code", "CLAUDE_CONFIG_DIR"),
        ("codex", "CODEX_HOME"),
        ("codex", "CODEX_API_KEY"),
    ],
)
def test_a_job_waits_for_its_own_account_and_holds_up_no_other(
    home, calls, monkeypatch, tmp_path, host, variable
):
    value = str(tmp_path / "own")
    monkeypatch.setenv(variable, value)
    converse(home, host)
    monkeypatch.delenv(variable)
    converse(home, host, "s2", "The well is dry")
    worker.drain(Home(home))
    assert ["well is dry" in call["prompt"] for call in calls()] == [True]
    assert "the same account" in learning(home).warnings[0]
    (job,) = job_queue.waiting(Home(home))
    assert value not in str(replace(job, transcript=""))

    monkeypatch.setenv(variable, value)
    worker.drain(Home(home))
    assert "barn is red" in calls()[1]["prompt"]


@pytest.mark.parametrize(
    ("host", "provider", "variable", "matters"),
    [
        ("codex", "", "AWS_SESSION_TOKEN", False),
        ("pi", "google", "STRIPE_API_KEY", False),
        ("pi", "google", "AWS_PROFILE", False),
        ("pi", "google", "GEMINI_API_KEY", True),
        ("pi", "amazon-bedrock", "AWS_PROFILE", True),
        ("pi", "from-an-extension", "OTHER_API_KEY", True),
    ],
)
def test_another_services_key_is_no_part_of_the_account(monkeypatch, host, provider, variable, matters):
    monkeypatch.setenv("GEMINI_API_KEY", "first")
    job = accounts.current(Job(host=host, provider=provider))
    monkeypatch.setenv(variable, "second")
    assert accounts.is_reachable(job) != matters


def test_a_provider_from_codexs_system_settings_is_asked_for_by_name(home, calls):
    converse(home, "codex", provider="company")
    worker.drain(Home(home))
    assert tomllib.loads(calls()[0]["settings"])["model_provider"] == "company"


@pytest.mark.parametrize("save", ["echo new >auth.json", "echo new >next; mv next auth.json"])
def test_a_token_that_codex_renews_is_kept(home, user_home, save):
    login = user_home / ".codex/auth.json"
    write(user_home, ".codex/auth.json", "old")
    os.utime(login, (0, 0))
    script = f'cd "$CODEX_HOME"; [ auth.lock -ef ~/.codex/auth.lock ] && {{ {save}; }}'
    write(user_home, "bin/codex", f"#!/bin/sh\n{script}").chmod(0o755)
    command.ask_host(Config(), Job(host="codex"), ModelChoice(), "Hello", 60)
    assert login.read_text() == "new\n"


def test_another_login_is_another_account_and_a_job_waits_for_two_weeks(home, user_home, calls):
    write(user_home, ".claude.json", '{"oauthAccount": {"accountUuid": "work"}}')
    converse(home)
    write(user_home, ".claude.json", '{"oauthAccount": {"accountUuid": "own"}}')
    (job,) = job_queue.waiting(Home(home))
    job_queue.request(Home(home), replace(job, requested=job.requested - 15 * 86_400))
    worker.drain(Home(home))
    assert (calls(), learning(home).queued) == ([], {})
    assert "Gave up" in learning(home).last_error


def test_a_conversation_that_is_resumed_under_another_account_is_split(home, calls, monkeypatch):
    for key, text in (("first", "The barn is red"), ("second", "The well is dry")):
        monkeypatch.setenv("ANTHROPIC_API_KEY", key)
        converse(home, text=text)
    for key in ("second", "first"):
        monkeypatch.setenv("ANTHROPIC_API_KEY", key)
        worker.drain(Home(home))
    seen = [
        (one["env"]["ANTHROPIC_API_KEY"], "barn" in one["prompt"], "is dry" in one["prompt"])
        for one in calls()
    ]
    assert seen == [("second", False, True), ("first", True, False)]


@pytest.mark.parametrize("second_key", ["first", "second"])
def test_a_rewind_in_codex_sends_nothing_again_or_to_another_account(home, calls, monkeypatch, second_key):
    session = "0" * 36
    client = Client.of(Home(home), Caller(actor="codex", cwd=home.parent, session=session))
    for suffix, key, start, texts in (
        ("", "first", 0, ["The barn is red", "The gate is shut", "The shed is new"]),
        ("_" + "1" * 36, second_key, 5, ["The well is dry"]),
    ):
        monkeypatch.setenv("CODEX_API_KEY", key)
        path = path_of("codex", f"2026-03-04T12-00-00-{session}{suffix}")
        conversation = Conversation(client, path)
        conversation.record("started")
        said = [meta(id=session, cwd="/", model_provider="openai")]
        for text in texts:
            conversation.record("prompted", prompt=text)
            said += [codex(text), event("agent_message", message="Done")]
            hosts.save(path, [record | {"ordinal": n} for n, record in enumerate(said, start)])
            conversation.record("turn_ended")
        conversation.record("ended")
        worker.drain(Home(home))
    sent = [[word in one["prompt"] for word in ("barn is", "shed is", "well is")] for one in calls()]
    assert sent == [[True, True, False], [False, False, True]]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"apiKeyHelper": "./key"}, "apiKeyHelper"),
        ({"env": {"CLAUDE_CODE_OAUTH_TOKEN": "x"}}, "from its hooks"),
        ({"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}}, "from its hooks"),
    ],
)
def test_a_key_that_we_cannot_use_is_not_replaced_by_the_login(home, calls, settings, reason):
    write(home.parent, ".claude/settings.json", json.dumps(settings))
    converse(home)
    worker.drain(Home(home))
    assert calls() == []
    assert reason in learning(home).warnings[0]

    configure(home, 'llmCommand = "codex"')
    worker.drain(Home(home))
    assert (len(calls()), learning(home).queued) == (1, {})


@pytest.mark.parametrize(
    ("host", "provider", "profiles", "is_sent"),
    [
        ("claude-code", "anthropic", "", True),
        ("claude-code", "customEndpoint", "", False),
        ("claude-code", "bedrock", "", False),
        ("codex", "ollama", "", True),
        ("codex", "private", "a", True),
        ("codex", "private", "ab", False),
        ("codex", "private", "", False),
        ("codex", "", "", False),
    ],
)
def test_a_released_job_goes_only_where_its_transcript_says(
    home, user_home, calls, host, provider, profiles, is_sent
):
    for name in profiles:
        write(user_home, f".codex/{name}.config.toml", PRIVATE % name)
    path = transcript(host, "s1", "The barn is red", provider)
    job = {"kind": "flush", "host": host, "session": "s1", "cwd": "/", "transcript": str(path)}
    records.write_json(
        Home(home).queue / Job(**job).name, job | {"command": ["claude"], "requested": time.time()}
    )
    worker.drain(Home(home))
    assert (len(calls()), bool(learning(home).warnings)) == (is_sent, not is_sent)
    if is_sent and host == "codex":
        assert tomllib.loads(calls()[0]["settings"])["model_provider"] == provider


@pytest.mark.parametrize(
    "arguments",
    [
        ["-p", "a"],
        ["-pa"],
        ["--profile=a"],
        ["exec", "-c", PRIVATE % "a"],
        ["--config=openai_base_url=http://a"],
    ],
)
def test_codexs_arguments_are_part_of_the_account(user_home, monkeypatch, arguments):
    write(user_home, ".codex/a.config.toml", PRIVATE % "a")

    def account(words):
        monkeypatch.setenv(
            "VAULT_MEMORY_CODEX_LAUNCH", json.dumps(print_mode_for("codex").read_launch(words, []))
        )
        return accounts.current(Job(host="codex")).account

    assert account(arguments) != account([]) == account(["-c", "model=small", "--cd", "x", "a prompt"])


@pytest.mark.parametrize(
    ("settings", "tried"),
    [
        ("", ["large"]),
        ('llmModelOverride = "haiku"', ["haiku"]),
        ('llmModelOverride = "ollama/qwen3"', ["large"]),
        ('llmModelOverride = "unknown"', ["unknown", "large"]),
        ('llmModelOverride = "unknown"\nclaude-code.llmModelOverride = "haiku"', ["haiku"]),
        ('codex.llmModelOverride = "mini"', ["large"]),
    ],
)
def test_a_model_for_another_host_does_not_break_a_review(home, calls, monkeypatch, settings, tried):
    monkeypatch.setenv("DOWN", "unknown")
    configure(home, f'flushMinTurns = 1\nclaude-code.llmThinkingOverride = "off"\n{settings}')
    converse(home, text="See @notes.txt and $skill, or ask sam@example.org")
    worker.drain(Home(home))
    assert ([call["argv"][-1] for call in calls()], learning(home).queued) == (tried, {})
    assert calls()[0]["env"]["CLAUDE_CODE_EFFORT_LEVEL"] == "low"
    assert r"See \u0040notes.txt and \u0024skill, or ask sam@example.org" in calls()[0]["prompt"]


def test_one_hosts_outage_pauses_no_other(home, calls, monkeypatch):
    monkeypatch.setenv("DOWN", "claude")
    for session, host in enumerate(["claude-code", "claude-code", "codex"]):
        converse(home, host, f"s{session}")
        worker.drain(Home(home))
    assert [Path(call["argv"][0]).name for call in calls()] == ["claude", "codex"]
    assert any("Claude Code are paused" in warning for warning in learning(home).warnings)
    monkeypatch.delenv("DOWN")
    let_pauses_pass(home)
    worker.drain(Home(home))
    assert learning(home).queued == {}


def test_consolidate_borrows_a_hosts_model_only_when_told_to(home, vault, calls):
    class Person:
        def __init__(self, answer):
            self.choose = lambda _question, _choices, _details, default: answer or default

    vault.add("Pears ripen in autumn")
    client = Client.of(Home(home), Caller(actor="cli", cwd=home.parent))
    assert cli_json("consolidate")["success"]
    assert (choose_host(client, None, Person(None), "entries"), calls()) == (None, [])
    consolidate(client, EntryFilter(), host=choose_host(client, None, Person("codex"), "entries"))
    assert cli_json("consolidate", "--model-from", "claude-code")["success"]
    assert [Path(call["argv"][0]).name for call in calls()] == ["codex", "claude"]
