"""Living beside pi-hermes-memory, which Selesai bundles. Pi with a stand-in plays Selesai."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.hosts.pi_support import STAND_IN, TOOLS, VERSIONS, Pi
from tests.hosts.support import client_at
from tests.scripted_model import ScriptedModel, ToolCall
from tests.support import cli, cli_json, write
from vault_memory import Vault
from vault_memory.base.paths import Home
from vault_memory.hosts.install.run import examine_hosts
from vault_memory.hosts.pi.events import with_prefix
from vault_memory.store import Store

OLD_DATA = Path(__file__).parents[1] / "data" / "hermes-agent-dir"
CONFIG = "hermes-memory-config.json"
SETTINGS = '{\n    "memoryMode": "legacy-inject",\n    "nudgeInterval": 4\n}\n'


@pytest.fixture
def agent(user_home, home):
    return user_home / ".selesai" / "agent"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("version", VERSIONS)
def test_only_our_tools_and_commands_answer(real_host, home, agent, version):
    shutil.copytree(OLD_DATA, agent)
    with ScriptedModel() as model:
        pi = Pi(real_host(version), model, "selesai")
        pi.options = ["--extension", str(STAND_IN)]
        with pi.rpc() as rpc:
            pi.steps = [
                ToolCall("capability_discover", {}),
                ToolCall("memory_add", {}),
                ToolCall("vault_memory_add", {"target": "memory", "content": "Pears ripen late"}),
            ]
            rpc.ask("Please remember the pears")
            rpc.ask("And after the gateway has put the tools to sleep")
            assert "Pinned: Be brief" in rpc.command("/memory-pin Be brief")
            assert "Pears ripen late" in rpc.command("/memory-insights")
            assert rpc.command("/memory-insights:1") == "BUNDLED"
            rpc.ask("A rule holds at once")
            assert "3. Be brief" in pi.last.prompt

    assert len(model.requests) == 6
    for request in model.requests:
        offered = {tool["function"]["name"] for tool in request.body["tools"]}
        assert offered >= {f"vault_{name}" for name in TOOLS}
        assert not offered & TOOLS
        assert "BUNDLED" not in request.prompt
    for request in (model.requests[0], model.requests[-1]):
        instructions = json.dumps([request.body["messages"][0], request.body["tools"]])
        assert "Call vault_memory_search" in instructions
        assert str(home / "vault/skills/resize-photo-batch") in instructions  # and not the old copy
        assert not re.search(rf"\b({'|'.join(TOOLS)})\b", instructions)


def test_doctor_leaves_a_question_at_the_start_to_the_user(pi, home, monkeypatch):
    asking = 'export default (pi) => pi.on("session_start", (_, ctx) => ctx.ui.confirm("Install?", ""));'
    write(pi.directory, "extensions/asking.js", asking)
    for name, value in pi.real.env.items():
        monkeypatch.setenv(name, value)
    check = examine_hosts(client_at(home))[-1]
    assert (check.state, "asks a question" in check.detail) == ("warning", True)


def test_recalled_text_keeps_the_usual_names():
    names = ["memory_add", "memory_search"]
    recalled = "<memory-context>\nmemory_add was slow\n</memory-context>"
    assert with_prefix(f"{recalled} Use memory_search.", names) == f"{recalled} Use vault_memory_search."


def test_install_imports_and_disables_hermes_and_uninstall_reverses_it(agent, home):
    shutil.copytree(OLD_DATA, agent)
    write(agent, CONFIG, SETTINGS)
    before = files_in(agent)

    assert "Imported" in cli("install", "selesai", "--yes").stdout
    quiet = json.loads((agent / CONFIG).read_text())
    assert (quiet["reviewEnabled"], quiet["memoryMode"], quiet["nudgeInterval"]) == (False, "policy-only", 4)
    assert Vault.open(home).entries()
    config = Store(Home(home)).config
    assert (config.review_enabled, config.memory_mode, config.nudge_interval) == (True, "legacy-inject", 4)

    assert cli_json("install", "selesai", "--yes")["changes"] == []
    assert (home / "data" / "hermes-memory-config.original.json").read_text() == SETTINGS
    cli("uninstall", "selesai")
    assert files_in(agent) == before


@pytest.mark.parametrize("settings", [SETTINGS, None])
def test_a_later_import_takes_the_original_settings(agent, home, settings):
    shutil.copytree(OLD_DATA, agent, ignore=shutil.ignore_patterns(CONFIG))
    if settings:
        write(agent, CONFIG, settings)
    cli("install", "selesai", stdin="y\nn\n")
    assert Vault.open(home).entries() == []

    assert cli_json("import", "hermes")["success"]
    config = Store(Home(home)).config
    assert (config.review_enabled, config.memory_policy_style) == (True, "full")
    assert config.nudge_interval == (4 if settings else 10)


def test_each_host_keeps_its_own_original(agent, home, user_home):
    shutil.copytree(OLD_DATA, user_home / ".pi" / "agent")
    write(user_home / ".pi" / "agent", CONFIG, SETTINGS)
    for name in ("selesai", "pi"):
        cli("install", name, "--yes")
    copies = {path.name: path.read_text() for path in (home / "data").glob("*.original.json")}
    assert copies == {
        "hermes-memory-config.original.json": "{}\n",
        "hermes-memory-config.pi.original.json": SETTINGS,
    }
    config = Store(Home(home)).config
    assert (config.review_enabled, config.memory_mode) == (True, "legacy-inject")


def test_unreadable_settings_are_refused(agent):
    write(agent, CONFIG, '{"reviewEnabled": tru')
    before = files_in(agent)
    assert "not valid JSON" in cli_json("install", "selesai", "--yes")["error"]
    assert files_in(agent) == before
