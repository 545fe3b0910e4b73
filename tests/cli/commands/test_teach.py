import re

from tests.support import cli, cli_json, made_up_token
from vault_memory.base import resources
from vault_memory.cli import cli as commands


def profile(vault):
    return sorted(entry.text for entry in vault.entries(target="user"))


def test_a_rerun_of_the_interview_replaces_and_never_duplicates(vault):
    assert cli_json("interview", stdin="Sam\nCET\n\nHelix\n")["saved"] == ["name", "timezone", "editor"]
    assert cli_json("interview", stdin="Sam\n\n\nZed\n")["saved"] == ["editor"]
    assert profile(vault) == ["Editor: Zed", "Name: Sam", "Time zone: CET"]


def test_a_refused_answer_does_not_lose_the_others(vault):
    result = cli_json("interview", "--answer", f"other={made_up_token()}", "--answer", "name=Sam")
    assert "Blocked" in result["error"]
    assert profile(vault) == ["Name: Sam"]
    assert cli("interview", "--answer", "age=3").returncode == 2


def test_the_guide_and_the_shipped_skill_name_only_real_commands(home):
    text = cli("guide").stdout + resources.template("skills/learn-memory-tool/SKILL.md")
    named = set(re.findall(r"(?:`|  )vault-memory ([a-z]+)", text))
    assert {"pin", "skills", "context"} <= named
    assert named <= set(commands.list_commands(None))
    assert not home.exists()


def test_a_new_answer_keeps_what_a_person_added_below_the_old(vault):
    cli_json("interview", "--answer", "editor=Helix")
    (entry,) = vault.entries(target="user")
    with (vault.path / entry.path).open("a") as file:
        file.write("\nNever touch my key bindings.\n")
    cli_json("interview", "--answer", "editor=Zed")
    assert profile(vault) == ["Editor: Zed\n\nNever touch my key bindings."]
