"""Undo among machines that sync, and of changes that hold many entries or more than text."""

import re

import pytest

from tests.history.support import commit_by_hand, files
from tests.support import cli, cli_json, git, write
from tests.sync.machines import Machine, pair, sync_all
from vault_memory import VaultError
from vault_memory.git.repository import Repository
from vault_memory.history import audit, origin
from vault_memory.history.removed import removed_texts
from vault_memory.history.undo import undo_commits
from vault_memory.learning import proposals
from vault_memory.learning.proposals import decide
from vault_memory.store.caller import Caller

PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 8000  # 2 MB


def caller(machine):
    return Caller(actor="test", cwd=machine.home)


def undo(machine, **options):
    return undo_commits(machine.store, caller(machine), **options)


def add_with_clock(machine, name, date):
    machine.write(f"memory/{name}.md", name)
    machine.git("add", "--all")
    machine.git("commit", "-m", name, env={"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})


def test_each_machine_undoes_its_own_changes_whatever_the_clocks_say(tmp_path):
    laptop, desktop = pair(tmp_path)
    laptop.vault.add("kiwi")
    laptop.vault.add("lime")
    add_with_clock(desktop, "future", "2090-01-01T00:00:00Z")
    sync_all(laptop, desktop, laptop)  # the laptop fast-forwards to the desktop's merge

    undo(laptop)
    assert laptop.texts() == ["future", "kiwi"]
    undo(desktop)
    assert desktop.texts() == ["kiwi", "lime"]
    undo(laptop)
    with pytest.raises(VaultError, match="nothing to undo that was done on this machine"):
        undo(laptop)
    undo(laptop, commit=laptop.git("log", "--format=%H", "--grep=^future"))
    assert laptop.texts() == []


def test_own_changes_are_known_after_the_reflog_is_emptied(tmp_path):
    laptop, desktop = pair(tmp_path)
    laptop.vault.add("kiwi")
    sync_all(laptop, desktop)
    desktop.vault.add("lime")
    sync_all(desktop, laptop)
    origin.remember(Repository(laptop.path))
    laptop.git("reflog", "expire", "--expire=now", "--all")

    undo(laptop)
    assert laptop.texts() == ["lime"]


def test_an_undo_that_deletes_many_entries_needs_a_yes_and_can_be_undone(vault):
    commit_by_hand(vault, "Bring notes in", {f"memory/notes/{n}.md": f"Note {n}" for n in range(30)})
    before = files(vault)

    refused = cli_json("undo")
    assert (refused["count"], len(refused["matches"]), files(vault)) == (30, 10, before)
    assert "--yes" in refused["error"]
    commit = cli_json("undo", "--yes")["commit"]
    assert list(vault.entries()) == []
    assert cli_json("undo", commit)["success"]
    assert files(vault) == before


def test_a_script_can_undo_a_large_import_or_a_commit_that_it_names(vault, tmp_path):
    for number in range(12):
        write(tmp_path, f"notes/{number}.md", f"Note {number}")
    cli("import", "markdown", tmp_path / "notes")
    assert len(cli_json("undo")["paths"]) >= 12
    commit_by_hand(vault, "Bring notes in", {f"memory/notes/{n}.md": f"Note {n}" for n in range(12)})
    assert len(cli_json("undo", "HEAD")["paths"]) == 12
    assert list(vault.entries()) == []


def test_moving_many_entries_back_is_not_a_deletion(vault):
    notes = {f"memory/a/{n}.md": f"Note {n}" for n in range(12)}
    commit_by_hand(vault, "Add", notes)
    moved = {path.replace("/a/", "/b/"): text for path, text in notes.items()}
    commit_by_hand(vault, "Move", dict.fromkeys(notes) | moved)
    assert cli_json("undo")["success"]


def test_an_attachment_is_named_but_never_printed_and_comes_back(vault):
    commit_by_hand(vault, "Add a picture", {"memory/plan.png": PICTURE, "Inbox/idea.md": "Try quince"})
    commit_by_hand(vault, "Tidy", {"memory/plan.png": None, "Inbox/idea.md": None})

    shown = cli("log", "--diff").stdout + cli("why", "memory/plan.png").stdout
    assert "(not text)" in shown
    assert "IHDR" not in shown
    assert "quince" in cli("why", "Inbox/idea.md").stdout
    assert cli_json("undo")["paths"] == ["Inbox/idea.md", "memory/plan.png"]
    assert (vault.path / "memory/plan.png").read_bytes() == PICTURE


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_hand_edit_that_git_hides_survives_undo_and_accept(tmp_path, flag):
    laptop = Machine(tmp_path / "laptop", None)
    entry = laptop.vault.add("Port 5432").entry
    proposal = proposals.propose(
        laptop.store, caller(laptop), "Tidy", [proposals.Suggestion((entry,), None, "Old")]
    )
    laptop.git("update-index", flag, entry.path)
    laptop.write(entry.path, laptop.read(entry.path).replace("---\n", "---\nowner: Sam\n", 1))

    with pytest.raises(VaultError, match="changed again later"):
        undo(laptop)
    assert decide.accept(laptop.store, caller(laptop), proposal.id).accepted
    assert "owner: Sam" in laptop.git("log", "--patch")


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_history_and_proposals_work_in_other_repository_formats(tmp_path, option):
    if git(tmp_path, "init", "-q", "-b", "main", option, "laptop/vault", check=False).returncode:
        pytest.skip("this git is too old")
    laptop = Machine(tmp_path / "laptop", None)
    entry = laptop.vault.add("Port 5432").entry
    rewrite = proposals.Suggestion((entry,), "Port 5433", "It moved")
    decide.accept(
        laptop.store, caller(laptop), proposals.propose(laptop.store, caller(laptop), "Fix", [rewrite]).id
    )

    assert (laptop.texts(), removed_texts(laptop.store)) == (["Port 5433"], {"Port 5432"})
    undo(laptop)
    assert [event.undone for event in audit.why(laptop.store, entry.id).commits] == [False, True, False]
    assert (laptop.texts(), proposals.waiting(laptop.store)) == (["Port 5432"], [])


def test_times_and_days_are_local(tmp_path):
    laptop = Machine(tmp_path / "laptop", None)
    add_with_clock(laptop, "kiwi", "2026-03-01T20:00:00Z")
    laptop.env["TZ"] = "<+13>-13"
    for command in (("log", "--since=2026-03-02", "--until=2026-03-02"), ("why", "memory/kiwi.md")):
        assert set(re.findall(r"2026-03-\S+ \S+", laptop.cli(*command).stdout)) == {"2026-03-02 09:00"}
