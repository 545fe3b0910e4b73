"""The extension's child by itself, spoken to as the extension does."""

import shutil
import sys
from pathlib import Path

from tests.hosts.pi_support import SKILL, child
from tests.support import configure, write
from vault_memory.base.paths import Home
from vault_memory.hosts import launch


def test_injected_memories_stay_the_same_until_a_standing_instruction_changes(vault, home, tmp_path):
    configure(home, 'memoryMode = "legacy-inject"')
    vault.add("Pears ripen late")
    with child(tmp_path) as send:
        first = send("context", prompt="")["result"]["system"]
        assert "Pears ripen late" in first
        vault.add("Plums ripen early")
        assert send("context", prompt="")["result"]["system"] == first
        write(vault.path, "STANDING.md", "- Be brief\n")
        assert "1. Be brief" in send("context", prompt="")["result"]["system"]


def test_an_open_dialog_holds_up_neither_tools_nor_the_exit(vault, tmp_path):
    write(vault.path, "skills/graft/SKILL.md", SKILL.format("graft"))
    with child(tmp_path) as send:
        assert send("command", name="memory-skills", text="", model="")["method"] == "select"
        assert "graft" in send("tool", name="skill_manage", arguments={"action": "view"})["result"]


def test_bad_input_is_explained(vault, tmp_path):
    with child(tmp_path) as send:
        assert (
            "double quotes" in send("command", name="memory-interview", text="name=O'Hara", model="")["error"]
        )
        assert "must be" in send("command", name="memory-consolidate", text="everything", model="")["error"]
        assert "not text" in send("command", name="memory-pin", text="a\0b", model="")["error"]
        assert "not text" in send("command", name="memory-pin", text="a\ud800", model="")["error"]
        assert "Shorten" in send("command", name="memory-pin", text="a" * 500_000, model="")["error"]
        assert "content" in send("tool", name="memory_add", arguments={"target": "memory"})["error"]
        assert send("prompted", text="half a pair: \ud83d", model="") == {"id": 1, "result": None}


def test_the_project_cannot_put_its_code_in_our_place(vault, tmp_path, monkeypatch):
    write(tmp_path, "json.py", "raise SystemExit('the project was imported')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with child(tmp_path) as send:
        assert "Pinned" in send("command", name="memory-pin", text="Be brief", model="")["result"]


def test_the_projects_code_does_not_run_in_a_background_task_either(vault, home, tmp_path, monkeypatch):
    write(tmp_path, "argparse.py", "raise SystemExit('the project was imported')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with child(tmp_path) as send:
        send("start")
        send("tool", name="memory_search", arguments={"query": "kiwi"})  # waits for the index
    assert "index finished" in Home(home).log.read_text()


def test_a_removed_installation_says_to_restart(vault, tmp_path, monkeypatch):
    copy = tmp_path / "installed"
    for name in ("vault_memory", "templates", "hooks"):
        shutil.copytree(Path(__file__).parents[3] / name, copy / name)
    monkeypatch.setattr(launch, "PYTHON", ["env", f"PYTHONPATH={copy}", sys.executable, "-P"])
    with child(tmp_path) as send:
        assert "result" in send("context", prompt="")
        shutil.rmtree(copy)
        added = send("tool", name="memory_add", arguments={"target": "memory", "content": "kiwi"})
        assert "restart" in added["error"]
