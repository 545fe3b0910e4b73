"""No sync deletes many entries without confirmation."""

import os
import pty
import shutil
import subprocess

import pytest

from tests.support import COMMAND, git, holds_anywhere, write
from tests.sync.machines import Machine, bare, note, sync_all
from vault_memory import VaultError
from vault_memory.maintenance.purge import run
from vault_memory.sync.run import sync
from vault_memory.sync.status import sync_status

NOTES = sorted(f"Note {number}" for number in range(12))


@pytest.fixture
def full(machines):
    laptop, desktop = machines
    for number in range(12):
        laptop.write(f"memory/n{number}.md", note(f"n{number}", f"Note {number}"))
    sync_all(laptop, desktop)
    return machines


@pytest.fixture
def emptied(full):
    """The laptop's files went missing, and an older release committed and pushed that."""
    laptop = full[0]
    laptop.git("rm", "-r", "memory")
    laptop.git("commit", "-m", "Hand edit: delete 12 files\n\nAction: hand-edit\nActor: owner")
    laptop.git("push")
    return full


def on_remote(machine):
    return git(machine.remote, "ls-tree", "-r", "--name-only", "main", "memory").split()


def answering(answer, machine, *arguments):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    subprocess.run(
        [*COMMAND, *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | machine.env,
        check=True,
    )
    return os.read(ours, 9999).decode()


def test_mass_deletions_are_held_back_while_the_rest_syncs_both_ways(emptied):
    laptop, desktop = emptied
    desktop.vault.add("Desktop fact")
    synced = sync(desktop.store, "auto-sync", attended=False)
    assert (synced.held_back.count, synced.received.removed, synced.sent.added) == (12, 0, 1)
    assert "sync --yes" in synced.warnings[-1]

    laptop.vault.add("Laptop fact")
    desktop.vault.add("Later fact")
    sync_all(laptop, desktop, laptop)
    assert laptop.texts() == ["Desktop fact", "Laptop fact", "Later fact"]
    assert desktop.texts() == [*laptop.texts(), *NOTES]
    head = desktop.head()
    assert desktop.sync().held_back.count == 12
    assert (desktop.head(), desktop.git("status", "--porcelain"), sync_status(desktop.store).ahead) == (
        head,
        "",
        0,
    )
    shown = desktop.cli("status").stdout
    assert "Deletions held back" in shown
    assert "memory/n11.md" in shown


def test_a_confirmed_deletion_is_not_asked_about_again_and_can_be_undone(emptied, tmp_path):
    laptop, desktop = emptied
    shutil.copytree(desktop.home, tmp_path / "third")
    third = Machine(tmp_path / "third", desktop.remote)
    assert third.sync().held_back
    screen = answering(b"y\n", desktop, "sync")
    assert screen.index("memory/n0.md") < screen.index("Delete them here too?") < screen.index("Deleted them")
    assert (third.sync().held_back, third.texts(), desktop.texts()) == (None, [], [])

    assert desktop.json("undo")["success"]
    sync_all(desktop, laptop)
    assert laptop.texts() == desktop.texts() == NOTES


def test_deletions_that_are_declined_can_be_sent_back(emptied):
    laptop, desktop = emptied
    answering(b"n\n", desktop, "sync")
    assert (desktop.texts(), on_remote(desktop)) == (NOTES, [])
    result = desktop.json("sync", "--keep")
    assert (result["sent"]["added"], result["held_back"], result["warnings"]) == (12, None, [])
    laptop.sync()
    assert laptop.texts() == NOTES
    assert sync_status(desktop.store).held_back is None


def test_held_entries_can_be_edited_restored_or_lose_their_name(emptied):
    laptop, desktop = emptied
    desktop.sync()
    desktop.write("memory/n0.md", note("n0", "Edited while held"))
    laptop.write("memory/n1.md", note("n1", "Restored and edited"))
    laptop.write("memory/n2.md", note("other", "Another entry"))
    assert sync_all(laptop, desktop).held_back.count == 10
    assert {"Note 2", "Another entry"} < set(desktop.texts())
    assert desktop.json("sync", "--yes")["received"]["removed"] == 10
    laptop.sync()
    assert laptop.texts() == desktop.texts() == ["Another entry", "Edited while held", "Restored and edited"]


def test_deletions_in_several_small_steps_add_up(full):
    laptop, desktop = full
    for step in range(3):
        laptop.git("rm", *(f"memory/n{4 * step + number}.md" for number in range(4)))
        laptop.git("commit", "-m", "Automatic backup")
    laptop.git("push")
    assert desktop.sync().held_back.count == 12


@pytest.mark.parametrize("way", ["removed", "confirmed", "moved"])
def test_deliberate_deletions_are_not_held_back(full, way):
    laptop, desktop = full
    if way == "removed":
        for number in range(12):
            laptop.vault.remove(f"n{number}")
    elif way == "confirmed":
        shutil.rmtree(laptop.path / "memory")
        assert laptop.json("commit", "--yes")["commit"]
    else:
        (laptop.path / "memory").rename(laptop.path / "archive")
    assert sync_all(laptop, desktop).held_back is None
    assert desktop.texts() == (NOTES if way == "moved" else [])


def test_duplicates_that_another_machine_merged_are_not_deletions(machines):
    laptop, desktop = machines
    for number in range(12):
        laptop.write(f"memory/extended/a{number}.md", note(f"a{number}", f"Note {number}"))
        desktop.write(f"memory/b{number}.md", note(f"b{number}", f"Note {number}"))
    assert sync_all(laptop, desktop, laptop).held_back is None
    assert laptop.texts() == NOTES


def test_files_evicted_here_are_not_deleted_there_and_stop_no_sync(full):
    laptop, desktop = full
    for file in [*desktop.path.glob("memory/*.md")]:
        file.rename(file.with_name(f".{file.name}.icloud"))
    laptop.write("memory/n0.md", note("n0", "Edited"))
    laptop.vault.remove("n1")
    desktop.vault.add("Desktop fact")
    sync_all(laptop, desktop, laptop)
    assert laptop.texts() == ["Desktop fact", "Edited", *NOTES[2:]]
    assert desktop.texts() == ["Desktop fact", "Edited"]


def test_a_purge_of_held_entries_is_adopted_and_leaves_no_copy(emptied):
    laptop, desktop = emptied
    desktop.sync()
    assert laptop.json("purge", "n7", "--yes")["success"]
    assert desktop.json("sync", "--adopt")["held_back"]["count"] == 11
    assert not holds_anywhere(desktop.home, "Note 7")


def test_a_purged_project_is_adopted_with_one_command(machines):
    laptop, desktop = machines
    for number in range(12):
        laptop.write(f"projects/api/memory/n{number}.md", f"Zanzibar {number}")
    sync_all(laptop, desktop)
    assert laptop.json("purge", "--project", "api", "--yes")["success"]
    assert desktop.json("sync", "--adopt")["held_back"] is None
    assert not holds_anywhere(desktop.home, "Zanzibar")


def recreate(remote, files=None):
    shutil.rmtree(remote)
    folder = bare(remote.parent).with_name("draft")
    for path, text in (files or {}).items():
        write(folder, path, text)
    if files:
        for arguments in (
            ("init", "-b", "main"),
            ("add", "."),
            ("commit", "-m", "Start"),
            ("push", remote, "main"),
        ):
            git(folder, *arguments)


@pytest.mark.parametrize("files", [None, {"README.md": "# memory\n"}])
def test_the_advice_for_a_recreated_remote_loses_nothing(full, tmp_path, files):
    laptop, desktop = full
    recreate(tmp_path / "remote.git", files)
    error = laptop.json("sync")["error"]
    assert "sync --keep" in error
    assert "--adopt" not in error
    assert laptop.json("sync", "--keep")["success"]
    assert desktop.sync().commit == laptop.head()
    assert desktop.texts() == NOTES


def test_adopting_a_recreated_remote_drops_nothing_and_is_the_last_change(machines, tmp_path):
    laptop = machines[0]
    laptop.vault.add("A fact")
    laptop.sync()
    recreate(tmp_path / "remote.git", {"README.md": "# memory\n"})
    assert laptop.json("sync", "--adopt")["success"]
    assert laptop.json("undo")["success"]
    assert (laptop.texts(), len(on_remote(laptop))) == (["A fact"], 1)


def test_a_remote_recreated_as_something_else_gets_no_memory(machines, tmp_path):
    recreate(tmp_path / "remote.git", {"main.py": "print()"})
    for flag in ("--keep", "--adopt"):
        assert "other than a vault" in machines[0].json("sync", flag)["error"]


def test_an_unrelated_vault_deletes_no_entry_without_confirmation(machines, tmp_path):
    laptop = machines[0]
    laptop.vault.add("Old fact")
    laptop.sync()
    recreate(tmp_path / "remote.git", {"vault.toml": "format = 1\n", "memory/new.md": "New fact"})
    with pytest.raises(VaultError, match="unrelated vault"):
        laptop.sync()
    assert run.adopt_remote(laptop.store, "test").held_back.count == 1
    assert laptop.json("sync", "--keep")["success"]
    assert (laptop.texts(), len(on_remote(laptop))) == (["New fact", "Old fact"], 2)


def test_an_adoption_holds_back_and_never_returns_the_old_history_to_the_remote(full):
    laptop = full[0]
    git(laptop.remote, "update-ref", "refs/heads/main", "main~")
    laptop.vault.add("Unsynced fact")
    assert run.adopt_remote(laptop.store, "test").held_back.count == 12
    laptop.vault.add("While held")
    assert laptop.sync().sent.added == 1
    assert laptop.texts() == [*NOTES, "Unsynced fact", "While held"]

    assert laptop.json("sync", "--yes")["success"]
    assert laptop.texts() == ["Unsynced fact", "While held"]
    assert "Note 3" not in git(laptop.remote, "log", "-p", "-m", "main")
    assert laptop.json("undo")["success"]
    assert laptop.texts() == [*NOTES, "Unsynced fact", "While held"]


def test_a_small_adoption_names_what_it_drops_and_can_be_undone(full):
    laptop = full[0]
    laptop.write("memory/last.md", "Rewound")
    laptop.sync()
    git(laptop.remote, "update-ref", "refs/heads/main", "main~")
    assert "memory/last.md" in run.adopt_remote(laptop.store, "test").warnings[0]
    assert laptop.texts() == NOTES
    assert laptop.json("undo")["success"]
    assert laptop.texts() == [*NOTES, "Rewound"]
