"""Files that disappear are not deleted everywhere unless a person confirms it."""

import os
import pty
import shutil
import subprocess

import pytest

from tests.support import COMMAND, cli, cli_json, git, write
from vault_memory import VaultError
from vault_memory.store.write import missing

NOTES = [f"memory/notes/n{number:02}.md" for number in range(12)]


@pytest.fixture
def vault(vault):
    for number, path in enumerate(NOTES):
        write(vault.path, path, f"---\nid: note{number}\n---\nNote number {number}\n")
    vault.add("kiwi")
    return vault


def committed_notes(vault):
    return git(vault.path, "ls-tree", "-r", "--name-only", "HEAD", "memory/notes").split()


def evict(vault, path):
    file = vault.path / path
    file.rename(file.with_name(f".{file.name}.icloud"))


@pytest.mark.parametrize(
    ("dropped", "held", "many"),
    [(2, 2, False), (3, 3, True), (3, 5, False), (7, 10, True), (9, 100, False), (10, 10_000, True)],
)
def test_when_deletions_count_as_many(dropped, held, many):
    paths = [f"memory/{number}.md" for number in range(held)]
    assert missing.is_many(paths[:dropped], [*paths, "README.md", "vault.toml"]) is many


def test_a_skill_counts_once():
    files = [f"{folder}/{n}.py" for folder in ("skills/a", "projects/p/skills/a") for n in range(20)]
    assert missing.count(files) == 2


def test_many_missing_files_are_held_back_while_other_work_goes_on(vault):
    shutil.rmtree(vault.path / "memory/notes")
    write(vault.path, "memory/mine.md", "By hand")
    for text in ("lime", "mango"):
        [warning] = vault.add(text).warnings
        assert warning.startswith("12 files of the vault are missing")
    assert committed_notes(vault) == NOTES
    assert git(vault.path, "show", "HEAD:memory/mine.md") == "By hand"
    status = cli_json("status")
    assert (status["uncommitted"], status["warnings"]) == ([], [warning])

    cli("doctor", "--restore")
    assert git(vault.path, "status", "--porcelain") == ""
    assert vault.add("papaya").warnings == ()


def test_the_last_files_to_come_back_are_still_held(vault):
    shutil.rmtree(vault.path / "memory/notes")
    vault.add("lime")
    git(vault.path, "checkout", "--", *NOTES[1:])
    assert vault.add("mango").warnings[0].startswith("1 file of the vault is missing")
    assert committed_notes(vault) == NOTES

    git(vault.path, "checkout", "--", NOTES[0])
    vault.add("papaya")
    (vault.path / NOTES[0]).unlink()
    vault.add("quince")
    assert committed_notes(vault) == NOTES[1:]


def test_a_few_deletions_are_committed(vault):
    for path in NOTES[:4]:
        (vault.path / path).unlink()
    assert vault.add("lime").warnings == ()
    assert committed_notes(vault) == NOTES[4:]


def test_moves_are_not_deletions_whether_recognised_by_bytes_id_or_name(vault):
    for number, path in enumerate(NOTES):
        text = (vault.path / path).read_text()
        (vault.path / path).unlink()
        name, text = [(f"x{number}", text), (f"x{number}", f"{text}More"), (f"n{number:02}", "Other")][
            number % 3
        ]
        write(vault.path, f"user/moved/{name}.md", text)
    assert vault.add("lime").warnings == ()
    assert git(vault.path, "status", "--porcelain") == ""


def test_a_move_is_committed_whole_beside_deletions_that_are_held(vault):
    (vault.path / NOTES[0]).rename(vault.path / "user/moved.md")
    shutil.rmtree(vault.path / "memory/notes")
    assert vault.add("lime").warnings[0].startswith("11 files")
    assert committed_notes(vault) == NOTES[1:]


def test_a_move_to_an_uncommitted_path_deletes_nothing(vault):
    write(vault.path, "user/.gitattributes", "*.md filter=git-crypt\n")
    for number, path in enumerate(NOTES):
        (vault.path / path).rename(vault.path / f"user/{number}.md")
    vault.add("lime")
    assert committed_notes(vault) == NOTES


def test_a_placeholder_is_never_a_deletion(vault):
    evict(vault, NOTES[0])
    assert "cloud folder" in vault.add("lime").warnings[0]
    cli("commit", "--yes")
    assert committed_notes(vault) == NOTES


def test_an_evicted_file_is_not_replaced_by_a_new_one(project_vault):
    project_vault.add("kiwi", target="project")
    assert cli_json("pin", "Answer briefly")["success"]
    for path in ("STANDING.md", "projects/orchard/project.toml"):
        evict(project_vault, path)
    assert "cloud folder" in cli_json("pin", "Use tabs")["error"]
    written = project_vault.add("lime", target="project")
    assert git(project_vault.path, "show", "--name-only", "--format=") == written.entry.path
    assert "Answer briefly" in git(project_vault.path, "show", "HEAD:STANDING.md")


def test_a_missing_entry_cannot_be_removed_by_a_tool(vault):
    evict(vault, NOTES[0])
    with pytest.raises(VaultError):
        vault.remove(NOTES[0])
    assert committed_notes(vault) == NOTES


@pytest.mark.parametrize("staged", [False, True])
def test_commit_shows_what_needs_a_flag_and_can_be_undone(vault, staged):
    shutil.rmtree(vault.path / "memory/notes")
    if staged:
        git(vault.path, "add", "-A")
    refused = cli("commit")
    assert (refused.returncode, committed_notes(vault)) == (1, NOTES)
    assert NOTES[0] in refused.stdout
    assert "--yes" in refused.stderr

    assert cli_json("commit", "--yes")["warnings"] == []
    assert committed_notes(vault) == []
    assert git(vault.path, "log", "-1", "--format=%(trailers:key=Confirmed,valueonly)") == "yes"
    assert cli_json("undo")["success"]
    assert (committed_notes(vault), len(vault.entries())) == (NOTES, 13)


def test_commit_asks_on_a_terminal(vault):
    shutil.rmtree(vault.path / "memory/notes")
    for answer, left in ((b"n\n", NOTES), (b"y\n", [])):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        subprocess.run([*COMMAND, "commit"], stdin=theirs, stdout=theirs, stderr=theirs, timeout=120)
        assert NOTES[-1] in os.read(ours, 4096).decode()
        os.close(ours)
        os.close(theirs)
        assert committed_notes(vault) == left


@pytest.mark.parametrize("name", [".gitignore", ".vaultignore"])
@pytest.mark.parametrize("lose", [evict, lambda vault, name: write(vault.path, name, bytes(40))])
def test_what_a_lost_ignore_file_hid_is_not_committed(vault, name, lose):
    write(vault.path, name, "diary.md\n")
    write(vault.path, "memory/diary.md", "Private")
    vault.add("lime")
    lose(vault, name)
    write(vault.path, "memory/mine.md", "By hand")
    assert any(name in warning and "is damaged" in warning for warning in vault.add("mango").warnings)

    assert cli_json("doctor", "--restore")["success"]
    assert vault.add("nectarine").warnings == ()
    ever = git(vault.path, "log", "--name-only", "--format=").split()
    assert ("memory/mine.md" in ever, "memory/diary.md" in ever) == (True, False)


def test_undo_does_not_skip_a_change_whose_file_is_missing(vault):
    evict(vault, vault.add("lime").entry.path)
    head = git(vault.path, "rev-parse", "HEAD")
    assert "evicted" in cli_json("undo")["error"]
    assert git(vault.path, "rev-parse", "HEAD") == head
