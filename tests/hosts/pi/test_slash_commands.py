"""The slash commands in real Pi, over RPC and in print mode."""

import json
import socket

import psutil

from tests.conversations import hosts as transcripts
from tests.hosts.pi_support import BOTH_PIS, SKILL, child
from tests.hosts.scripted_hosts import until
from tests.learning.proposals.support import added, suggest, texts
from tests.scripted_model import operations
from tests.support import cli_json, git, made_up_token, subjects, write
from vault_memory import Vault


def skill_folders(vault):
    return sorted(path.parent.relative_to(vault.path).as_posix() for path in vault.path.rglob("SKILL.md"))


def test_each_command_does_its_job(pi, home, tmp_path):
    vault = Vault.open(home, cwd=pi.project)
    vault.add("Grafting happens in March", target="project")
    git(tmp_path, "init", "--bare", "remote with space.git")
    transcripts.pi("earlier", "Hello", "Hello")

    with pi.rpc() as rpc:
        assert len([one for one in rpc.request("get_commands")["commands"] if "memory-" in one["name"]]) >= 13
        assert "Pinned: --force isn't allowed" in rpc.command("/memory-pin --force isn't allowed")
        assert "1. --force isn't allowed" in rpc.command("/memory-preview-context")
        assert "To redo: /memory-undo " in rpc.command("/memory-undo")
        assert "isn't allowed" not in rpc.command("/memory-preview-context")
        rpc.command("/memory-pin remove 7")
        assert len(rpc.notices("error")) == 1

        shown = rpc.command("/memory-interview", "Sam", "", made_up_token(), "Helix", None)
        assert "Saved 2 answers" in shown
        assert "was not saved" in shown
        assert made_up_token() not in shown

        write(vault.path, "memory/by-hand.md", "Typed by \x1b[2Jhand\n")
        write(vault.path, "memory/plain.md", "Typed plainly\n")
        assert "Indexed" in rpc.command("/memory-sync-markdown")
        assert "Hand edit" in subjects(vault.path)[0]
        shown = rpc.command("/memory-insights")
        assert all(text in shown for text in ("Name: Sam", "Editor: Helix", "Grafting", "Typed plainly"))
        assert "\x1b" not in shown

        assert "orchard (current)" in rpc.command("/memory-switch-project")
        assert "Read " in rpc.command("/memory-index-sessions")
        assert "`/memory-undo --session " in rpc.command("/memory-off")
        assert "/memory-review" in rpc.command("/learn-memory-tool")
        rpc.command(f'/memory-sync --remote "{tmp_path}/remote with space.git"')
        assert git(tmp_path / "remote with space.git", "rev-parse", "main") == git(
            vault.path, "rev-parse", "HEAD"
        )
    assert pi.model.requests == []


def test_dialogs(pi, home):
    vault = Vault.open(home, cwd=pi.project)
    for name in ("graft", "prune", "water"):
        write(vault.path, f"skills/{name}/SKILL.md", SKILL.format(name))
    vault.add("Other projects stay private", target="project")
    (pi.project.parent / "elsewhere").mkdir()
    added(Vault.open(home, cwd=pi.project.parent / "elsewhere"), "Nets tear", "Tides turn", target="project")
    old, _ = added(vault, "Deploys are on Monday", "Deploys moved to Tuesday")
    pi.task = operations({"action": "remove", "id": old.id, "reason": "It is superseded"})

    with pi.rpc() as rpc:
        assert "Run /memory-review" in rpc.command("/memory-consolidate")
        assert not any("Nets tear" in task.prompt for task in pi.tasks)
        assert "It is superseded" in rpc.command("/memory-review", None)
        assert old.text in texts(vault)
        assert "Accepted 1 change" in rpc.command("/memory-review", "Accept")
        assert old.text not in texts(vault)

        first, second = added(vault, "Uses vim", "Likes tea")
        suggest(vault, ([first], "Uses neovim"), ([second], None))
        rpc.command("/memory-review", "Edit", "Uses Helix", "Accept", "Reject")
        assert {"Uses Helix", "Likes tea"} <= set(texts(vault))
        assert rpc.command("/memory-review") == "No proposal is waiting."

        moving = ("[ ] global:graft", "[ ] global:prune", "Move marked to this project")
        deleting = ("Search", "water", "[ ]", "Delete", False, "Delete", True)
        rpc.command("/memory-skills", *moving, *deleting, "Done")
        assert skill_folders(vault) == ["projects/orchard/skills/graft", "projects/orchard/skills/prune"]


@BOTH_PIS
def test_print_mode_takes_arguments_in_place_of_dialogs(pi, home):
    vault = Vault.open(home, cwd=pi.project)
    write(vault.path, "skills/graft/SKILL.md", SKILL.format("graft"))
    proposal = suggest(vault, (added(vault, "Uses vim"), "Uses neovim"))

    done = pi.prints(
        "/memory-interview",
        '/memory-interview editor="VS Code"',
        "/memory-skills",
        "/memory-skills move graft --to project",
        "/memory-review",
        f"/memory-review accept {proposal.id}",
        "/memory-pin remove 7",
    )
    assert all(
        text in done.stdout for text in ("Which editor", "global:graft", "neovim", "Accepted 1 change")
    )
    assert done.returncode == 1
    assert "`/memory-pin list` numbers them" in done.stderr
    assert texts(vault) == ["Editor: VS Code", "Uses neovim"]
    assert skill_folders(vault) == ["projects/orchard/skills/graft"]
    assert pi.model.requests == []


def test_json_mode_stays_json(pi):
    done = pi.prints("--mode", "json", "/memory-insights")
    assert "Project: orchard" in done.stderr
    assert [json.loads(line)["type"] for line in done.stdout.splitlines()] == ["session"]


def test_the_shells_flags_work_and_mistakes_are_explained(vault, tmp_path):
    write(vault.path, "skills/graft/SKILL.md", SKILL.format("graft"))
    proposal = suggest(vault, (added(vault, "Uses vim"), "Uses neovim"))

    with child(tmp_path) as send:

        def run(name, text):
            return send("command", name=f"memory-{name}", text=text, model="")

        assert json.loads(run("review", "list --json")["result"]) == cli_json("review", "list")
        assert run("review", "--json list") == run("review", "--json") == run("review", "list --json")
        assert json.loads(run("skills", "show graft --json")["result"]) == cli_json("skills", "show", "graft")
        assert run("skills", "search graft --global --limit 1")["result"] == "global:graft\tHow to graft"
        assert "{+- Helix+}" in run("review", f'edit {proposal.id} 1 "- Helix"')["result"]
        assert "/memory-undo " in run("review", f"accept {proposal.id} 1")["result"]
        assert json.loads(run("undo", "--yes --json")["result"])["success"]
        assert "--adopt" in run("sync", "--help")["result"]
        assert "Usage: /memory-review accept" in run("review", "accept -h")["result"]
        assert "Move skills, with their files" in run("skills", "move --help")["result"]
        assert "no standard input" in run("review", f"edit {proposal.id} 1 -")["error"]

        assert "Did you mean accept?" in run("review", "approve")["error"]
        assert "See `/memory-review list`" in run("review", "show nothing")["error"]
        assert "See `/memory-undo --help`" in run("undo", "--force")["error"]
        assert "cannot be given with" in run("sync", "--keep --adopt")["error"]
        assert "pin takes a rule" in run("pin", "ls")["error"]
        assert run("skills", "delete graft nothing")["error"].startswith(
            "Deleted global:graft.\nThere is no skill"
        )


def test_a_typed_command_is_not_undone_with_the_conversation(vault, tmp_path):
    with child(tmp_path) as send:
        send("tool", name="memory_add", arguments={"target": "memory", "content": "Pears ripen late"})
        send("command", name="memory-pin", text="Be brief", model="")
        assert "result" in send("command", name="memory-undo", text="--session s1", model="")
    assert (texts(vault), cli_json("pin")["rules"]) == ([], ["Be brief"])


def test_a_long_job_runs_in_a_helper_that_stops_with_the_child(vault, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent_remote:
        silent_remote.settimeout(60)
        url = f"git://127.0.0.1:{silent_remote.getsockname()[1]}/memory.git"
        with child(tmp_path) as send:
            send("command", name="memory-sync", text=f"--remote {url}", model="", wait=False)
            connection, _ = silent_remote.accept()
            assert "result" in send("context", prompt="")
            [helper] = [
                p for p in psutil.Process().children(recursive=True) if '"is_helper"' in p.cmdline()[-1]
            ]
        with connection:
            until(lambda: not helper.is_running() or helper.status() == psutil.STATUS_ZOMBIE)
