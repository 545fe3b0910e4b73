"""The Python API, the tools and the shell share one set of operations on entries."""

import pytest

from tests.support import cli, cli_json, configure, write
from vault_memory.api import entries
from vault_memory.api.client import Caller, Client
from vault_memory.base import process
from vault_memory.base.errors import AmbiguousError
from vault_memory.base.paths import Home


@pytest.fixture
def spawned(home, vault, monkeypatch):
    """The commands of the processes that would have been started. Two entries overflow the core tier."""
    configure(home, "memoryCharLimit = 30")
    commands = []
    monkeypatch.setattr(process, "spawn_detached", lambda command, **_: commands.append(command))
    return commands


@pytest.mark.parametrize(
    "add",
    [
        lambda vault, text: vault.add(text),
        lambda vault, text: vault.call("memory_add", {"target": "memory", "content": text}),
    ],
    ids=["add", "call"],
)
def test_a_write_starts_a_worker_only_when_work_is_queued(vault, spawned, add):
    add(vault, "Deploys go out on Tuesdays")
    assert spawned == []
    add(vault, "Weights are in grams")
    assert len(spawned) == 1


def test_a_front_end_that_runs_the_queue_itself_gets_no_worker(home, user_home, spawned):
    client = Client.of(Home(home), Caller(actor="pi", cwd=user_home))
    client = Client(client.store, client.caller, runs_queue=True)
    entries.add(client, "Deploys go out on Tuesdays")
    assert entries.add(client, "Weights are in grams").written.moved
    assert spawned == []


def test_the_shell_and_the_tool_return_the_same_json(vault):
    vault.add("Deploys go out on Tuesdays", tags=["release"])
    assert cli_json("search", "deploys") == vault.call("memory_search", {"query": "deploys"})
    arguments = {"target": "memory", "content": "Deploys go out on Tuesdays"}
    assert cli_json("add", arguments["content"]) == vault.call("memory_add", arguments)


def test_an_ambiguous_name_lists_its_candidates_everywhere(vault):
    paths = ["memory/a.md", "user/b.md"]
    for path in paths:
        write(vault.path, path, f"---\nid: twin\n---\n{path}")
    with pytest.raises(AmbiguousError) as raised:
        vault.get("twin")
    assert sorted(raised.value.matches) == sorted(cli_json("show", "twin")["matches"]) == paths
    assert sorted(cli("show", "twin").stderr.splitlines()[1:]) == [f"  {path}" for path in paths]
