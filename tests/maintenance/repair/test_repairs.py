import os
import random
import re
import shutil

import pytest

from tests.history.support import files
from tests.maintenance.repair.damage import WAYS, World, damage, examine, loose, repaired, said
from tests.support import cli_json, git, holds_anywhere, made_up_token, subjects, write
from tests.sync.machines import Machine, pair, sync_all
from vault_memory.history import audit, undo
from vault_memory.store.caller import Caller
from vault_memory.store.write import kept


def has_reftable():
    return tuple(map(int, re.findall(r"\d+", git(".", "version"))[:2])) >= (2, 45)


@pytest.fixture
def laptop(tmp_path):
    return Machine(tmp_path / "laptop", None)


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ([], ["index", "refs/heads/main|packed-refs", "objects/pack/.*pack"]),
        (["--object-format=sha256"], ["config$"]),
        (["--ref-format=reftable"], ["reftable/"]),
    ],
)
def test_damage_to_any_file_of_the_repository_is_survived(tmp_path, options, kinds):
    """A seeded sample. tests/benchmarks/damage.py tries every file in every way."""
    if "--ref-format=reftable" in options and not has_reftable():
        pytest.skip("reftable needs git 2.45")
    world, chance = World(tmp_path, *options), random.Random(len(str(options)))
    for kind in kinds:
        names = [name for name in world.git_files() if re.match(kind, name)]
        world.survive(chance.choice(names), chance.choice([*WAYS]))


def test_a_sound_vault_is_left_as_it_is(laptop):
    laptop.vault.add("kiwi")
    checks = repaired(laptop)
    assert {check.state for check in checks} == {"ok"}
    assert kept.folders(laptop.store.vault) == []


def test_a_corrupt_blob_comes_back_from_its_file_and_the_original_is_kept(laptop):
    path, head = laptop.vault.add("kiwi").entry.path, laptop.head()
    laptop.write("memory/leak.md", token := made_up_token())
    damage(blob := loose(laptop, f"HEAD:{path}"), "garbled")
    garbled = blob.read_bytes()

    assert "restored 1 object from the files" in said(examine(laptop), "repaired")
    assert (laptop.head(), laptop.git("show", f"HEAD:{path}")[-4:]) == (head, "kiwi")
    assert [file.read_bytes() for file in laptop.store.vault.kept.rglob(blob.name)] == [garbled]
    (laptop.path / "memory/leak.md").unlink()
    assert not holds_anywhere(laptop.home, token)


def test_a_lost_old_version_is_named_and_the_rest_of_history_stands(laptop):
    entry = laptop.vault.add("Port 5432").entry
    old = loose(laptop, f"HEAD:{entry.path}")
    laptop.vault.replace(entry.id, "Port 5433")
    laptop.vault.add("lime")
    undo.undo_commits(laptop.store, Caller(actor="test", cwd=laptop.home))
    before = subjects(laptop.path)
    damage(old, "zeros")

    assert f"could not bring back a version of {entry.path}" in said(repaired(laptop), "warning")
    assert subjects(laptop.path) == before
    assert [event.undone for event in audit.newest(laptop.store, audit.LogFilter(), 2)] == [False, True]


@pytest.mark.parametrize("lost", ["HEAD", "HEAD~1"])
def test_a_lost_commit_is_the_only_one_missing_from_history(laptop, lost):
    for text in ("kiwi", "lime", "plum"):
        laptop.vault.add(text)
    others = [line for line in subjects(laptop.path) if line != laptop.git("log", "-1", "--format=%s", lost)]
    damage(loose(laptop, lost), "empty")

    assert "commit" in said(repaired(laptop), "warning")
    assert [line for line in subjects(laptop.path) if not line.startswith("Hand edit")] == others
    assert laptop.git("status", "--porcelain") == ""


def test_published_history_is_never_rewritten_while_the_remote_is_away(tmp_path):
    laptop, _ = pair(tmp_path)
    entry = laptop.vault.add("Port 5432").entry
    old = loose(laptop, f"HEAD:{entry.path}")
    laptop.vault.replace(entry.id, "Port 5433")
    head = laptop.sync().commit
    damage(old, "cut")
    (tmp_path / "remote.git").rename(tmp_path / "away")

    checks = examine(laptop)
    assert "when it can be reached" in said(checks, "problem")
    assert "sound" not in said(checks, "ok")
    (tmp_path / "away").rename(laptop.remote)
    assert "1 object from the remote" in said(repaired(laptop), "repaired")
    assert laptop.head() == head


def test_a_lost_tip_is_not_mistaken_for_commits_that_were_only_fetched(tmp_path):
    laptop, desktop = pair(tmp_path)
    head = laptop.vault.add("kiwi").commit
    desktop.vault.add("lime")
    desktop.sync()
    laptop.git("fetch")
    shutil.rmtree(laptop.path / ".git/logs")
    damage(laptop.path / ".git/refs/heads/main", "zeros")

    repaired(laptop)
    assert laptop.head() == head
    laptop.sync()
    assert laptop.texts() == ["kiwi", "lime"]


def test_an_empty_head_goes_back_to_the_branch_that_it_was_on(laptop):
    laptop.git("switch", "-c", "trial")
    laptop.vault.add("kiwi")
    damage(laptop.path / ".git/HEAD", "empty")

    assert "vault-memory doctor" in laptop.json("add", "lime")["error"]
    assert "vault-memory doctor" in laptop.json("log")["error"]
    assert "on the branch trial" in said(repaired(laptop), "warning")


def test_a_power_cut_after_first_use_is_repaired(laptop):
    """Every file that git or we had not flushed is there, and empty."""
    for file in [file for file in (laptop.path / ".git").rglob("*") if file.is_file()]:
        damage(file, "empty")
    laptop.write("memory/note.md", "kiwi")

    assert laptop.json("doctor")["success"]
    assert laptop.vault.add("lime").commit
    assert (laptop.texts(), laptop.git("status", "--porcelain")) == (["kiwi", "lime"], "")


def test_a_config_without_a_backup_is_reported_to_have_lost_the_remote(tmp_path):
    laptop, _ = pair(tmp_path)
    (laptop.path / ".git/vault-memory/config.backup").unlink(missing_ok=True)
    damage(laptop.path / ".git/config", "zeros")
    assert "sync --remote URL" in said(repaired(laptop), "warning")


@pytest.mark.parametrize(
    ("name", "has_files"),
    [
        ("main 2", True),
        ("main (conflicted copy)", False),
        ("main.sync-conflict-20260301-101500-ABCDEFG", False),
    ],
)
def test_commits_that_only_a_copy_of_the_branch_has_are_merged(laptop, name, has_files):
    path, copied = laptop.vault.add("kiwi").entry.path, laptop.head()
    text = laptop.read(path)
    laptop.git("reset", "--hard", "HEAD~1")
    laptop.vault.add("lime")
    if has_files:
        laptop.write(path, text)
    laptop.write(f".git/refs/heads/{name}", f"{copied}\n")

    checks = examine(laptop)
    assert "merged 1 commit" in said(checks, "repaired")
    assert (said(checks, "problem"), laptop.texts()) == ("", ["kiwi", "lime"])
    assert laptop.git("branch", "--contains", copied) == "* main"


@pytest.mark.parametrize("record", [b"", bytes(80)])
def test_an_unreadable_journal_is_recovered(laptop, record):
    laptop.write(".git/vault-memory/journal/record.json", record)
    assert "cut short" in said(repaired(laptop), "repaired")
    assert laptop.vault.add("kiwi").commit


def test_a_stale_reftable_lock_is_removed(tmp_path):
    if not has_reftable():
        pytest.skip("reftable needs git 2.45")
    git(tmp_path, "init", "-q", "-b", "main", "--ref-format=reftable", "laptop/vault")
    laptop = Machine(tmp_path / "laptop", None)
    laptop.vault.add("kiwi")
    os.utime(laptop.write(".git/reftable/tables.list.lock", ""), (0, 0))
    assert "tables.list.lock" in said(repaired(laptop), "repaired")


def test_restore_brings_back_zero_filled_files_and_keeps_what_is_left_of_an_edit(laptop):
    laptop.cli("pin", "Ask before deleting a branch")
    whole, partly = (laptop.vault.add(text).entry.path for text in ("kiwi", "lime"))
    before = files(laptop.vault)
    damage(laptop.path / "STANDING.md", "zeros")
    laptop.commit_past_the_hooks(whole, bytes(64))
    laptop.write(partly, before[partly] + b"and a new line" + bytes(64))

    assert {whole, partly, "STANDING.md"} == set(
        re.findall(r"(?m)^(\S+):1", said(examine(laptop), "problem"))
    )
    assert not said(examine(laptop, restore=True), "problem")
    assert files(laptop.vault) == before
    assert [b"a new line" in file.read_bytes() for _, file in kept.contents(laptop.store.vault)] == [True]


def test_restore_brings_back_files_whose_deletion_is_held_back(laptop):
    for number in range(12):
        laptop.write(f"memory/notes/{number}.md", f"Note {number}")
    laptop.vault.add("kiwi")
    before = files(laptop.vault)
    shutil.rmtree(laptop.path / "memory/notes")

    assert "12 files" in said(examine(laptop), "problem")
    assert not said(examine(laptop, restore=True), "problem")
    assert files(laptop.vault) == before


def test_a_filter_is_called_unsupported(laptop):
    laptop.write(".gitattributes", "*.md filter=git-crypt\n")
    assert "unsupported" in said(examine(laptop), "warning")


def test_a_branch_that_fell_back_to_its_packed_value_moves_on(laptop):
    laptop.git("pack-refs", "--all")
    head = laptop.vault.add("kiwi").commit
    damage(laptop.path / ".git/refs/heads/main", "missing")
    repaired(laptop)
    assert laptop.head() == head


def test_a_shallow_clone_keeps_its_commits(tmp_path, laptop):
    laptop.vault.add("kiwi")
    git(tmp_path, "clone", "-q", "--depth=1", laptop.path.as_uri(), "desktop/vault")
    desktop = Machine(tmp_path / "desktop", None)
    path = desktop.vault.add("plum").entry.path
    old = loose(desktop, f"HEAD:{path}")
    desktop.vault.remove(path)
    damage(old, "missing")

    repaired(desktop)
    assert desktop.git("rev-list", "--max-parents=0", "HEAD") == laptop.head()


def test_a_branch_without_commits_is_not_damage(laptop):
    laptop.git("checkout", "--orphan", "afresh")
    assert not said(examine(laptop), "repaired")
    assert laptop.git("branch", "--show-current") == "afresh"


def test_a_damaged_pointer_to_the_repository_is_explained(laptop):
    shutil.rmtree(laptop.path / ".git")
    before = files(laptop.vault)
    laptop.write(".git", "")
    assert "gitdir: FOLDER" in laptop.cli("doctor").stdout
    assert files(laptop.vault) == before


@pytest.mark.parametrize("their_edit", [None, "Port 6000"])
def test_a_lost_unsynced_edit_neither_conflicts_with_itself_nor_hides_a_conflict(tmp_path, their_edit):
    laptop, desktop = pair(tmp_path)
    entry = laptop.vault.add("Port 5432").entry
    sync_all(laptop, desktop)
    if their_edit:
        desktop.vault.replace(entry.id, their_edit)
        desktop.sync()
    laptop.vault.replace(entry.id, "Port 5433")
    laptop.vault.add("kiwi")
    damage(loose(laptop, "HEAD~1"), "empty")

    repaired(laptop)
    laptop.sync()
    assert laptop.texts() == ["Port 5433", *filter(None, [their_edit]), "kiwi"]


def test_restored_settings_are_no_longer_a_problem(vault):
    write(vault.path, "vault.toml", bytes(80))
    assert cli_json("doctor", "--restore")["success"]


def test_an_emptied_git_folder_sends_the_owner_to_doctor(vault):
    shutil.rmtree(vault.path / ".git")
    (vault.path / ".git").mkdir()
    assert "vault-memory doctor" in cli_json("add", "kiwi")["error"]


@pytest.mark.skipif(not has_reftable(), reason="reftable needs git 2.45")
def test_a_reftable_without_tables_sends_the_owner_to_doctor(home, tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "--ref-format=reftable", home / "vault")
    cli_json("add", "kiwi")
    write(home, "vault/.git/reftable/tables.list", "")
    assert "vault-memory doctor" in cli_json("add", "lime")["error"]
    assert cli_json("doctor")["success"]
    assert cli_json("add", "lime")["success"]
