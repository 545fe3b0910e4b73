"""Every host gets its context from a home that is read-only or full. The disks are real mounts."""

import json
import os
import shutil
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.hosts.pi_support import SKILL, child
from tests.hosts.scripted_hosts import settle
from tests.support import COMMAND, cli, configure, write
from vault_memory.hosts import launch

MOUNTS = {
    "read-only": "mount -o remount,bind,ro $H",
    "full": "{ cat /dev/zero >$H/filler; } 2>/dev/null; true",
}
COPY = "H=$VAULT_MEMORY_HOME; mount -t tmpfs -o size=4m tmpfs $H && cp -a $H.saved/. $H"


@pytest.fixture(params=[*MOUNTS])
def confined(request, project_vault, home, user_home):
    """The words that run a command with such a home. Its caches are gone, and so are its git hooks."""
    project_vault.add("Pears ripen late in October", target="project")
    write(home, "vault/STANDING.md", "- Ask before deleting a branch\n")
    write(home, "vault/skills/graft/SKILL.md", SKILL.format("graft"))
    configure(home, 'memoryMode = "recall"')
    shutil.copytree(home, f"{home}.saved", ignore=shutil.ignore_patterns("state", "hooks"))
    words = ["unshare", "-rm", "sh", "-c", f'{COPY} && {MOUNTS[request.param]} && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*words, "test", "-d", home / "vault"]).returncode:
        pytest.skip("this system cannot mount a private disk")
    yield words
    settle(user_home)


def test_hooks_give_the_context_and_recall(confined, tmp_path):
    def given(host, name, **fields):
        event = {"hook_event_name": name, "session_id": "s1", "cwd": str(tmp_path / "orchard"), **fields}
        done = subprocess.run(
            [*confined, *COMMAND, "hook", host], input=json.dumps(event), capture_output=True, text=True
        )
        return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    for host in ("claude-code", "codex"):
        context = given(host, "SessionStart")
        assert "Ask before deleting" in context
        assert "graft" in context
    assert "October" in given("codex", "UserPromptSubmit", prompt="When do pears ripen?")


def test_the_pi_child_gives_the_context_and_searches(confined, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "PYTHON", [*confined, *launch.PYTHON])
    with child(tmp_path / "orchard") as send:
        assert "error" not in send("start")
        assert "graft" in send("skills")["result"][0]
        given = send("context", prompt="When do pears ripen?")["result"]
        assert "Ask before deleting" in given["system"]
        assert "October" in given["recalled"]
        assert "October" in send("tool", name="memory_search", arguments={"query": "pears"})["result"]


def test_the_mcp_server_searches_and_explains_why_it_cannot_save(confined, tmp_path):
    async def run():
        command, *arguments = *confined, *COMMAND, "mcp"
        server = StdioServerParameters(
            command=command, args=arguments, env=dict(os.environ), cwd=tmp_path / "orchard"
        )
        async with Client(server) as client:
            assert "memory_search" in client.instructions
            assert "October" in (await client.call_tool("memory_search", {"query": "pears"})).content[0].text
            refused = await client.call_tool("memory_add", {"target": "memory", "content": "Plums too"})
            assert any(cause in refused.content[0].text for cause in ("Read-only", "No space"))

    anyio.run(run)


def test_a_damaged_repository_does_not_cost_the_context(vault, home, user_home):
    write(home, "vault/STANDING.md", "- Ask before deleting a branch\n")
    write(home, "vault/.git/refs/heads/proposals/abcdef", "")
    write(home, "vault/.git/HEAD", "")
    event = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(user_home)}
    answer = json.loads(cli("hook", "codex", stdin=json.dumps(event)).stdout)
    settle(user_home)

    assert "Ask before deleting" in answer["hookSpecificOutput"]["additionalContext"]
    assert "vault-memory doctor" in answer["systemMessage"]


@pytest.mark.parametrize("confined", ["read-only"], indirect=True)
def test_commands_read_a_copy_of_the_vault_alone(confined, home):
    for folder in ("data", "vault/.git"):
        shutil.rmtree(f"{home}.saved/{folder}")
    for arguments, wanted in ((["context"], "Ask before deleting"), (["search", "pears"], "Pears ripen")):
        assert (
            wanted in subprocess.run([*confined, *COMMAND, *arguments], capture_output=True, text=True).stdout
        )
