import random

import pytest

from tests.history.support import commit_by_hand, files, move, speaking, store_of, sync_merge
from tests.support import cli, cli_json, configure, git, made_up_token, subjects, write
from vault_memory import VaultError
from vault_memory.history.undo import undo_commits
from vault_memory.store.caller import Caller


def undo(vault, commit=None, session=None):
    return undo_commits(store_of(vault), Caller(actor="cli", cwd=vault.path), commit=commit, session=session)


def texts(vault):
    return sorted(entry.text for entry in vault.entries())


@pytest.mark.parametrize("seed", range(2))
def test_repeated_undo_walks_back_through_identical_bytes(vault, project_vault, home, seed):
    configure(home, "memoryCharLimit = 70")
    rng, states = random.Random(seed), []
    for step in range(9):
        states.append(files(vault))
        entry = rng.choice(vault.entries() or [None])
        action = (
            rng.choice(["add", "add", "project", "replace", "remove", "move", "plain"]) if entry else "add"
        )
        if action in ("add", "project"):
            project_vault.add(f"This is the fact number {step}", target=action.replace("add", "memory"))
        elif action == "replace":
            vault.replace(entry.path, f"Now {step}")
        elif action == "remove":
            vault.remove(entry.path)
        elif action == "move":
            move(vault, entry.path, f"memory/box{step}")
            commit_by_hand(vault, "Move", {})
        else:
            commit_by_hand(
                vault, "Plain", {f"user/{step}.md": f"Saved\r\nin Notepad {step}".encode("utf-16")}
            )

    for state in reversed(states):
        undo(vault)
        assert files(vault) == state
    with pytest.raises(VaultError, match="nothing to undo"):
        undo(vault)
    assert git(vault.path, "status", "--porcelain") == ""


def test_undoing_an_undo_redoes_and_the_change_can_be_undone_again(vault):
    vault.add("One")
    vault.add("Two")
    first = cli_json("undo")
    assert first["undone"][0]["subject"] == "Add memory: Two"
    assert subjects(vault.path)[0] == "Undo: Add memory: Two"
    assert "Add memory: Two · undone" in cli("log").stdout

    cli_json("undo", first["commit"][:8])
    assert texts(vault) == ["One", "Two"]
    undo(vault)
    assert texts(vault) == ["One"]


def test_a_conversation_is_undone_in_one_commit_and_others_stay(vault):
    kept = vault.add("Was here before").entry
    gone = vault.add("Removed by the agent").entry
    before = files(vault)
    talk = speaking(vault, "talk-1")
    own = talk.add("Learned").entry
    other = speaking(vault, "talk-12").add("From another conversation").entry
    talk.replace(own.id, "Learned better")
    talk.replace(kept.id, "Spoiled")
    talk.remove(gone.id)

    assert len(cli_json("undo", "--session", "talk-1")["undone"]) == 4
    assert {path: data for path, data in files(vault).items() if path != other.path} == before
    assert subjects(vault.path)[0] == "Undo 4 changes of conversation talk-1"
    with pytest.raises(VaultError, match="nothing left"):
        undo(vault, session="talk-1")


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("moved", [False, True])
def test_a_later_edit_is_never_overwritten(vault, committed, moved):
    talk = speaking(vault, "talk")
    talk.add("Untouched since")
    written = talk.add("Edited since")
    path = move(vault, written.entry.path) if moved else written.entry.path
    write(vault.path, path, (vault.path / path).read_text() + "Mine.\n")
    if committed:
        commit_by_hand(vault, "Mine", {})
    before = files(vault), subjects(vault.path)

    for target in ({"commit": written.commit}, {"session": "talk"}, *([] if committed else [{}, {}])):
        with pytest.raises(VaultError, match="changed again later") as refusal:
            undo(vault, **target)
        assert refusal.value.details["matches"] == [path]
    assert (files(vault), subjects(vault.path)) == before


def test_a_withheld_edit_is_not_overwritten_either(vault):
    entry = vault.add("Fine").entry
    path = move(vault, entry.path)
    write(vault.path, path, f"Now with {made_up_token()}")

    with pytest.raises(VaultError, match="changed again later"):
        undo(vault)


def test_other_hand_edits_do_not_become_the_last_change(vault):
    vault.add("One")
    vault.add("Two")
    write(vault.path, "memory/mine.md", "Mine")
    undo(vault)
    undo(vault)

    assert texts(vault) == ["Mine"]


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("front", ["", "---\nid: note\n---\n"])
def test_undo_follows_an_entry_that_has_moved(vault, front, committed):
    commit_by_hand(vault, "Add", {"memory/note.md": f"{front}First"})
    edit = commit_by_hand(vault, "Edit", {"memory/note.md": f"{front}Second"})
    path = move(vault, "memory/note.md")
    if committed:
        commit_by_hand(vault, "Move", {})
    undo(vault, edit)

    assert [entry.path for entry in vault.entries()] == [path]
    assert (vault.path / path).read_text() == f"{front}First"
    assert git(vault.path, "status", "--porcelain") == ""


def test_an_entry_that_made_room_moves_back_with_its_later_edit(vault, home):
    configure(home, "memoryCharLimit = 60")
    old = vault.add("The oldest note, which has to make room").entry
    added = vault.add("A newer note that no longer fits beside it")
    vault.replace(old.id, "Edited in the extended tier")
    undo(vault, added.commit)

    assert [(e.path, e.text) for e in vault.entries()] == [(old.path, "Edited in the extended tier")]


def test_a_project_stays_known_while_it_has_entries(vault, project_vault):
    first = project_vault.add("First", target="project")
    project_vault.add("Second", target="project")
    undo(vault, first.commit)

    assert (vault.path / "projects/orchard/project.toml").exists()
    assert texts(vault) == ["Second"]


def test_a_removed_copy_comes_back_but_not_over_a_new_file(vault):
    same = "---\nid: twin\n---\nSame"
    commit_by_hand(vault, "Add", {"memory/a.md": same, "memory/b.md": same, "memory/c.md": "Old"})
    vault.remove("memory/b.md")
    undo(vault)
    assert (vault.path / "memory/b.md").read_text() == same

    vault.remove("memory/c.md")
    write(vault.path, "memory/c.md", "New")
    with pytest.raises(VaultError, match="changed again later"):
        undo(vault)


def test_a_sync_is_skipped_and_refused_by_name(vault):
    merge = sync_merge(vault, {"memory/a.md": "Ours"}, {"memory/b.md": "Theirs"}, {"memory/b.md": "Theirs"})

    with pytest.raises(VaultError, match="joins two histories"):
        undo(vault, merge)
    undo(vault)
    assert len(texts(vault)) == 1
    undo(vault)
    assert texts(vault) == []


def test_a_leak_can_be_undone_without_repeating_it(vault):
    token = made_up_token()
    commit_by_hand(vault, f"{'x' * 50} {token}", {"memory/leak.md": token})
    undo(vault)

    assert not (vault.path / "memory/leak.md").exists()
    assert token[4:10] not in git(vault.path, "log", "-1")


@pytest.mark.parametrize("name", ["deadbeef", "--all", "", "HEAD~9", "HEAD^{tree}", "a\0b", "HEAD"])
def test_a_commit_that_cannot_be_undone_is_refused(vault, name):
    with pytest.raises(VaultError, match=r"no single commit|created the vault"):
        undo(vault, name)


def test_wrong_usage_and_unknown_conversations(vault):
    assert cli("undo", "HEAD", "--session", "x").returncode == 2
    assert "No commit names that conversation" in cli_json("undo", "--session", "")["error"]


def test_a_deleted_script_comes_back_executable(vault):
    write(vault.path, "skills/s/run.sh", "make\n").chmod(0o755)
    before = commit_by_hand(vault, "Add", {"skills/s/notes.txt": "Plain\n"})
    commit_by_hand(vault, "Delete", {"skills/s/run.sh": None, "skills/s/notes.txt": None})
    undo(vault)
    assert git(vault.path, "diff", before) == git(vault.path, "status", "--porcelain") == ""


def test_a_commit_with_a_hidden_file_is_left_to_git(vault):
    commit_by_hand(vault, "Add", {".editorconfig": "root = true\n", "memory/a.md": "A fact\n"})
    with pytest.raises(VaultError, match=r"\.editorconfig is hidden or ignored\. Use `git revert"):
        undo(vault)
