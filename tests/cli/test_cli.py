"""The command, run as people and scripts run it."""

import json
import os
import shutil
import subprocess
import sys

import click
import pytest

from tests.support import COMMAND, cli, cli_json, git, made_up_token, on_terminal, subjects, write
from vault_memory.cli import cli as root


def all_commands(group=root):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield command
        if isinstance(command, click.Group):
            yield from all_commands(command)


def test_an_entry_is_added_found_replaced_and_removed(home):
    entry_id = cli_json("add", "Deploys go out on Tuesdays", "--tag", "release")["id"]
    assert (
        cli("search", "when", "do", "we", "deploy?").stdout
        == f"{entry_id}\tmemory\ttoday\tDeploys go out on Tuesdays\n"
    )
    assert cli_json("replace", entry_id, "-", stdin="Deploys go out on Fridays\r\n")["commit"]
    shown = cli_json("show", entry_id)
    assert (shown["text"], shown["tags"]) == ("Deploys go out on Fridays", ["release"])
    assert [entry["id"] for entry in cli_json("list")["entries"]] == [entry_id]
    assert "history keeps the text" in cli("remove", entry_id).stdout
    assert cli_json("list")["entries"] == []
    assert cli("path").stdout == f"{home / 'vault'}\n"


@pytest.mark.parametrize("text", ["--force skips the checks", "- a bullet with -h", "a=b --json c"])
def test_text_may_look_like_an_option(home, text):
    assert cli_json("add", text)["success"]
    assert cli_json("search", text)["hits"][0]["text"] == text


@pytest.mark.parametrize(
    "arguments",
    [
        ["serach", "x"],
        ["add"],
        ["search", "x", "--projct", "api"],
        ["add", "--tagg"],
        ["add", "x", "--target", "y"],
        ["search", "x", "--limit", "0"],
    ],
)
def test_wrong_usage_exits_with_2_and_is_still_json(home, arguments):
    done = cli(*arguments, "--json")
    assert (done.returncode, json.loads(done.stdout)["success"]) == (2, False)


def test_a_usage_error_does_not_echo_a_secret(home):
    done = cli("add", "my", "token", made_up_token())
    assert done.returncode == 2
    assert made_up_token() not in done.stderr


def test_every_command_takes_json_and_shows_examples():
    for command in all_commands():
        assert any("--json" in parameter.opts for parameter in command.params), command.name
        assert "vault-memory" in (command.epilog or ""), command.name


def test_help_creates_no_files(home):
    assert "Remember and recall" in cli("--help").stdout
    assert "Examples:" in cli("add", "-h").stdout
    assert not home.exists()


def test_a_terminal_gets_highlights_and_ages_but_no_escape_codes_from_entries(vault):
    vault.add("Deploys \x1b]0;title\x07 are green")
    screen = on_terminal("search", "deploying")
    assert click.style("Deploys", fg="yellow", bold=True) in screen
    assert "today" in screen
    assert "\x1b]" not in screen
    for command in (["search", "deploying"], ["list"], ["status"]):
        assert "\x1b" not in on_terminal(*command, NO_COLOR="1")


def test_a_closed_pipe_and_an_ascii_terminal_are_not_errors(vault):
    for number in range(200):
        write(vault.path, f"memory/extended/{number}.md", "咖啡 " * 300)
    piped = subprocess.run(f"'{COMMAND[0]}' list | head -c 5", shell=True, capture_output=True)
    assert piped.stderr == b""
    assert cli("search", "咖啡", env={"PYTHONIOENCODING": "latin-1"}).returncode == 0


def test_edit_commits_what_was_saved(vault):
    write(vault.path, "memory/$(touch planted) 'x'.md", "---\nid: a\nupdated: 2020-01-01\n---\nkiwi\n")
    assert cli_json("edit", "a", env={"EDITOR": "sh -c 'echo and lime >> \"$0\"'"})["commit"]
    assert vault.get("a").text == "kiwi\nand lime"
    assert vault.get("a").updated.year > 2020
    assert git(vault.path, "status", "--porcelain") == ""


def test_an_edit_that_is_refused_is_kept_and_can_be_reopened(vault):
    entry = vault.add("kiwi").entry
    result = cli_json("edit", entry.id, env={"EDITOR": f"sh -c 'echo {made_up_token()} >> \"$0\"'"})
    assert "on disk but not committed" in result["error"]
    assert made_up_token() in (vault.path / entry.path).read_text()
    assert not cli_json("commit")["success"]
    assert cli_json("edit", entry.id, env={"EDITOR": "sh -c 'echo lime > \"$0\"'"})["success"]


def test_commit_takes_a_staged_move(vault):
    git(vault.path, "mv", vault.add("kiwi").entry.path, "user/")
    assert cli_json("commit")["commit"]
    assert subjects(vault.path)[0].startswith("Hand edit")
    assert cli_json("commit")["commit"] is None


def test_projects_and_status_count_entries(vault, tmp_path):
    (tmp_path / "orchard").mkdir()
    cli("add", "Weights are in grams", "--target", "project", cwd=tmp_path / "orchard")
    cli("add", "Everywhere", "--target", "failure", "--global", cwd=tmp_path / "orchard")
    cli("add", "Tides turn", "--project", "tides")
    listed = cli_json("projects", cwd=tmp_path / "orchard")["projects"]
    assert [(p["name"], p["entries"], p["current"]) for p in listed] == [
        ("orchard", 1, True),
        ("tides", 1, False),
    ]
    assert cli_json("status")["entry_count"] == cli_json("reindex")["count"] == 3
    assert cli_json("list", "--global")["count"] == 1


def test_tool_prints_the_tools_own_result(vault):
    assert (
        json.loads(cli("tool", "memory_add", '{"target": "user", "content": "kiwi"}').stdout)["target"]
        == "user"
    )
    assert "not valid JSON" in cli_json("tool", "memory_add", "{oops")["error"]


def test_scan_names_the_line_and_rule_but_not_the_value(home, tmp_path):
    write(tmp_path, "notes/clean.md", "kiwi")
    assert cli_json("scan", tmp_path / "notes")["findings"] == []
    write(tmp_path, "notes/deep/leak.txt", f"kiwi\n{made_up_token()}")
    done = cli("scan", tmp_path / "notes")
    assert (done.returncode, "leak.txt:2: " in done.stdout) == (1, True)
    assert made_up_token() not in done.stdout + done.stderr


def test_doctor_repairs_what_it_safely_can(home, vault):
    vault.add("kiwi")
    shutil.rmtree(vault.path / ".git/hooks")
    os.utime(write(vault.path, ".git/HEAD.lock", ""), (0, 0))
    write(vault.path, ".git/index", "garbage")
    for folder in (home, vault.path):
        folder.chmod(0o755)
    result = cli_json("doctor")
    assert result["success"]
    assert {check["name"] for check in result["checks"] if check["state"] == "repaired"} == {
        "home",
        "repository",
        "hooks",
    }
    assert vault.add("lime").commit


def test_a_missing_git_or_an_unusable_home_is_explained(home, tmp_path):
    assert "Install git" in cli_json("add", "kiwi", env={"PATH": ""})["error"]
    in_the_way = write(tmp_path, "file", "")
    assert "VAULT_MEMORY_HOME" in cli_json("list", env={"VAULT_MEMORY_HOME": str(in_the_way)})["error"]


def test_the_git_hooks_fallback_scans_a_commit_message(home, vault, tmp_path):
    for message, code in (("Add a note", 0), (made_up_token(), 1)):
        arguments = ["commit-msg", home / "data/allowed.txt", write(tmp_path, "message", message)]
        assert cli("git-hook", "--", *arguments, cwd=vault.path).returncode == code


def test_bash_completes_commands_and_ids(vault):
    entry_id = vault.add("kiwi").entry.id
    script = f"""
        PATH='{os.path.dirname(COMMAND[0])}':$PATH; eval "$(vault-memory completion bash)"
        COMP_WORDS=(vault-memory rep) COMP_CWORD=1; _vault_memory_completion vault-memory
        COMP_WORDS=(vault-memory show {entry_id[0]}) COMP_CWORD=2; _vault_memory_completion vault-memory
        echo "${{COMPREPLY[@]}}"
    """  # noqa: PTH120
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.split() == [
        "replace",
        entry_id,
    ]


def test_a_search_imports_nothing_that_only_writing_needs(vault):
    vault.add("kiwi")
    command = [sys.executable, "-X", "importtime", "-m", "vault_memory", "search", "kiwi"]
    imported = {
        line.split()[-1]
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "whoosh" in imported
    assert imported.isdisjoint({"git", "mcp", "markdown_it", "pathspec", "psutil", "tomlkit"})


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_closed_standard_input_is_treated_as_empty(vault):
    for name in ("review", "skills", "interview"):
        done = subprocess.run(
            ["sh", "-c", '"$@" <&-', "sh", *COMMAND, name], capture_output=True, check=False
        )
        assert (done.returncode, done.stderr) == (0, b"")
