"""The slash commands in real Pi, over RPC and in print mode."""

import json

from tests.conversations import hosts as transcripts
from tests.hosts.pi_support import BOTH_PIS, SKILL
from tests.learning.proposals.support import added, suggest, texts
from tests.scripted_model import operations
from tests.support import git, made_up_token, subjects, write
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
def test_print_mode_takes_words_in_place_of_dialogs(pi, home):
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
