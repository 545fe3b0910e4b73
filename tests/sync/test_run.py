import os
import pty
import random
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import COMMAND, configure, git, made_up_token, write
from tests.sync.machines import Machine, bare, note, sync_all
from vault_memory import VaultError
from vault_memory.git import hooks
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.store.write.journal import Journal
from vault_memory.sync.auto import start_auto_sync
from vault_memory.sync.status import sync_status

A = "memory/a.md"


def disagree(machines, path, base, *versions):
    laptop, desktop = machines
    laptop.write(path, base)
    sync_all(laptop, desktop)
    for machine, version in zip(machines, versions, strict=True):
        (machine.path / path).unlink() if version is None else machine.write(path, version)
    laptop.sync()


def test_a_second_machine_joins_with_hooks_and_no_history_of_its_own(tmp_path):
    laptop = Machine(tmp_path / "laptop", bare(tmp_path))
    laptop.vault.add("Deploys go out on Tuesdays")
    assert "Sent: 1 entry added" in laptop.cli("sync", "--remote", "remote.git", cwd=tmp_path).stdout
    desktop = Machine(tmp_path / "desktop", laptop.remote)
    assert "Received: 1 entry added" in desktop.cli("init", "--from", laptop.remote).stdout
    assert desktop.head() == laptop.head()
    assert desktop.git("status", "--porcelain") == ""
    assert hooks.in_place(Repository(desktop.path))
    assert "Up to date" in desktop.cli("sync").stdout


def test_two_vaults_created_apart_join(tmp_path):
    laptop, desktop = (Machine(tmp_path / name, bare(tmp_path)) for name in "ab")
    laptop.vault.add("From the laptop")
    laptop.write("vault.toml", laptop.read("vault.toml").replace("data only", "data"))
    desktop.vault.add("From the desktop")
    sync_all(laptop, desktop, laptop)
    assert laptop.texts() == desktop.texts() == ["From the desktop", "From the laptop"]
    assert desktop.read("vault.toml") == laptop.read("vault.toml")


def test_both_versions_and_both_additions_are_kept_and_then_resolved(machines):
    laptop, desktop = machines
    laptop.vault.add("Laptop fact")
    disagree(machines, A, *(note("a", f"Indent is {n} spaces") for n in (2, 4, 8)))
    desktop.vault.add("Desktop fact")
    assert "1 conflict" in desktop.cli("sync").stdout
    assert desktop.texts() == ["Desktop fact", "Indent is 4 spaces", "Indent is 8 spaces", "Laptop fact"]
    assert desktop.git("log", "-1", "--format=%(trailers:key=Action)").strip() == "Action: sync"
    assert len(desktop.git("log", "-1", "--format=%P").split()) == 2
    assert "<<<" not in str(desktop.vault.call("memory_search", {"query": "indent"}))
    assert desktop.vault.add("Writes still work").commit

    (conflict,) = desktop.json("resolve")["conflicts"]
    assert sync_status(desktop.store).conflicts == [conflict["path"]]
    assert "keep one of: original, copy, both" in desktop.json("resolve", "a", "--keep", "local")["error"]
    assert desktop.json("resolve", "a", "--keep", "copy")["conflicts"] == []
    assert desktop.git("log", "-1", "--format=%s").endswith(conflict["versions"]["copy"])
    assert sync_all(desktop, laptop).conflicts == []
    assert laptop.vault.get("a").text == conflict["versions"]["copy"]
    assert len(laptop.vault.entries()) == 4


def test_resolve_asks_on_a_terminal(machines):
    desktop = machines[1]
    disagree(machines, A, note("a", "Old"), None, note("a", "Edited"))
    assert desktop.sync().conflicts == [A]
    ours, theirs = pty.openpty()
    os.write(ours, b"edit\n")
    subprocess.run(
        [*COMMAND, "resolve"], stdin=theirs, stdout=theirs, env=os.environ | desktop.env, check=True
    )
    assert b"deleted on another" in os.read(ours, 9999)
    assert desktop.read(A) == note("a", "Edited")


def test_standing_instructions_wait_for_a_person_while_memory_works(machines):
    laptop, desktop = machines
    disagree(machines, "STANDING.md", "Use npm\n", "Use yarn\n", "Use pnpm\n")
    assert desktop.json("sync")["conflicts"] == sync_status(desktop.store).conflicts == ["STANDING.md"]
    assert desktop.read("STANDING.md") == "Use pnpm\n"
    desktop.vault.add("Memory works")
    assert desktop.json("resolve", "STANDING.md", "--keep", "local")["success"]
    assert laptop.sync().received.instructions == ("STANDING.md (edited)",)
    assert (laptop.read("STANDING.md"), laptop.texts()) == ("Use pnpm\n", ["Memory works"])
    assert sync_status(desktop.store).failure is None


def test_two_values_of_a_setting_cannot_both_be_kept(machines):
    desktop = machines[1]
    disagree(machines, "vault.toml", *(f"format = 1\nuserCharLimit = {n}000\n" for n in (1, 2, 3)))
    assert not desktop.json("sync")["success"]
    assert "Keep local or remote" in desktop.json("resolve", "vault.toml", "--keep", "both")["error"]
    assert desktop.json("resolve", "vault.toml", "--keep", "remote")["conflicts"] == []
    assert desktop.store.config.user_char_limit == 2000


def test_a_withheld_edit_is_never_overwritten(machines):
    desktop, withheld = machines[1], note("a", f"One\nThe token is {made_up_token()}")
    disagree(machines, A, note("a", "One"), note("a", "Two"), withheld)
    with pytest.raises(VaultError, match="Nothing was overwritten"):
        desktop.sync()
    assert desktop.read(A) == withheld
    desktop.write(A, note("a", "One\nThe token is in the keychain"))
    desktop.sync()
    assert desktop.texts() == ["Two\nThe token is in the keychain"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks_is_merged(machines, flag):
    desktop = machines[1]
    disagree(machines, A, note("a", "One\nTwo"), note("a", "1\nTwo"), note("a", "One\n2"))
    desktop.git("update-index", flag, A)
    desktop.sync()
    assert desktop.read(A) == note("a", "1\n2")


def test_a_masked_note_is_neither_sent_nor_replaced(machines):
    laptop, desktop = machines
    masked = f"The token is {made_up_token()}"
    desktop.write(A, masked)
    assert desktop.sync().sent.added == 0
    laptop.write(A, "Another note")
    laptop.sync()
    with pytest.raises(VaultError, match="Nothing was overwritten"):
        desktop.sync()
    assert desktop.read(A) == masked


def test_attachments_sync_and_a_conflict_keeps_both_versions(machines):
    laptop, desktop = machines
    versions = [b"\x89PNG\0" + random.Random(seed).randbytes(1_100_000) for seed in range(3)]
    disagree(machines, "images/plan.png", *versions)
    assert "images/plan.png was changed on two machines" in desktop.sync().warnings[0]
    laptop.sync()
    for machine in machines:
        assert {file.read_bytes() for file in machine.path.glob("images/plan*.png")} == {*versions[1:]}


def test_a_hooks_background_job_does_not_hold_up_a_sync(machines, tmp_path):
    laptop, desktop = machines
    laptop.vault.add("Laptop fact")
    laptop.sync()
    desktop.write(A, "Desktop fact")
    running = write(tmp_path, "running", "")
    job = f"(for i in $(seq 600); do [ -e {running} ] || exit; sleep 0.2; done; rm {running}) &"
    for hook in ("post-commit", "reference-transaction", "pre-push.chained"):
        write(desktop.path, f".git/hooks/{hook}", f"#!/bin/sh\n{job}\n").chmod(0o700)
    desktop.sync()
    desktop.sync()
    running.unlink()  # which fails if the jobs were waited for


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_repository_formats_sync(tmp_path, option):
    for place in (("--bare", "remote.git"), ("a/vault",), ("b/vault",)):
        if git(tmp_path, "init", "-b", "main", option, *place, check=False).returncode:
            pytest.skip(f"this git has no {option}")
    laptop, desktop = machines = [Machine(tmp_path / name, tmp_path / "remote.git") for name in "ab"]
    disagree(machines, A, note("a", "One\nTwo"), note("a", "1\nTwo"), note("a", "One\n2"))
    assert len(desktop.git("rev-list", "--max-parents=0", "HEAD").split()) == 1
    sync_all(desktop, laptop)
    assert laptop.texts() == desktop.texts() == ["1\n2"]


def test_two_hashes_are_refused_with_the_reason(tmp_path):
    git(tmp_path, "init", "-b", "main", "--object-format=sha256", "--bare", "remote.git")
    git(tmp_path, "init", "-b", "main", "--object-format=sha256", "b/vault")
    laptop, desktop = (Machine(tmp_path / name, tmp_path / "remote.git") for name in "ab")
    for _ in ("empty", "in use"):
        with pytest.raises(VaultError, match="different hashes"):
            laptop.sync()
        desktop.sync()


def test_staged_work_stays_staged_unless_the_remote_changed_it_too(machines):
    desktop = machines[1]
    disagree(machines, A, note("a", "One\nTwo"), note("a", "1\nTwo"), note("a", "One\n2"))
    desktop.write("memory/b.md", "Staged")
    desktop.git("add", ".")
    assert "Not sent: 1 file staged" in desktop.sync().warnings[0]
    assert desktop.git("status", "--porcelain") == "A  memory/b.md"
    assert desktop.read(A) == note("a", "1\n2")


def test_an_unsafe_file_that_arrives_is_withheld_and_blocks_nothing(machines, tmp_path):
    laptop, desktop = machines
    laptop.write(A, note("a", "Fine"))
    sync_all(laptop, desktop)
    laptop.write("memory/broken.md", "---\nid: [oops\n---\nText\n")
    laptop.write("memory/big.png", b"x" * 2_000_000)
    laptop.write("skills/s/run.sh", "make\n").chmod(0o755)
    (laptop.path / "memory/link.md").symlink_to(write(tmp_path, "outside.md", "Outside"))
    laptop.commit_past_the_hooks(A, note("a", f"Token {made_up_token()}"))
    laptop.git("push", "--no-verify")
    desktop.write(A, note("a", "Mine"))
    masked, withheld = desktop.sync().warnings
    assert masked.startswith("1 note with a suspected secret")
    assert withheld.startswith("1 file withheld")
    assert desktop.texts() == ["Mine", "Text", "Token [REDACTED:github-token]"]
    assert desktop.git("status", "--porcelain") == ""

    laptop.sync()
    laptop.git("rm", "-r", "memory/big.png", "memory/link.md", "skills")
    laptop.commit_past_the_hooks("skills/s", "Now a file")
    sync_all(laptop, desktop)
    assert (desktop.head(), desktop.git("status", "--porcelain")) == (laptop.head(), "")
    assert (tmp_path / "outside.md").read_text() == "Outside"


def test_attributes_that_arrive_change_no_bytes_and_run_nothing(machines, tmp_path, user_home):
    laptop, desktop = machines
    attributes = "* text=auto ident filter=mark\nmemory/* working-tree-encoding=UTF-16\n"
    laptop.commit_past_the_hooks(".gitattributes", attributes)
    mark = f"touch {tmp_path}/ran"
    write(user_home, ".gitconfig", f'[filter "mark"]\nclean = {mark}\nsmudge = {mark}\n')
    sync_all(laptop, desktop)
    saved = b"From Windows\r\n$Id: kept $\r\n"
    desktop.write(A, saved)
    sync_all(desktop, laptop)
    assert (laptop.path / A).read_bytes() == saved
    laptop.write(A, "Edited")
    sync_all(laptop, desktop)
    assert desktop.read(A) == "Edited"
    assert not (tmp_path / "ran").exists()


def test_a_commit_with_a_git_folder_is_not_taken(machines):
    laptop = machines[0]
    tree = subprocess.run(
        ["git", "-C", laptop.remote, "mktree"],
        input=f"040000 tree {laptop.git('rev-parse', 'HEAD^{tree}')}\t.git\n",
        capture_output=True,
        text=True,
        check=True,
    ).stdout.strip()
    commit = git(laptop.remote, "commit-tree", "-p", "main", "-m", "Odd", tree)
    git(laptop.remote, "update-ref", "refs/heads/main", commit)
    with pytest.raises(VaultError, match="damaged or unsafe"):
        laptop.sync()
    assert laptop.git("cat-file", "-e", commit, check=False).returncode


@pytest.mark.parametrize("where", ["file", "name", "message"])
def test_no_secret_leaves_even_if_a_later_commit_deleted_it(machines, where):
    laptop, token = machines[0], made_up_token()
    published, path = laptop.head(), f"memory/{token}.md" if where == "name" else A
    laptop.commit_past_the_hooks(
        path, token if where == "file" else "Text", token if where == "message" else "Add"
    )
    laptop.git("rm", path)
    laptop.git("commit", "-m", "Delete it")
    for refused in (laptop.cli("sync"), laptop.git("push", check=False)):
        assert refused.returncode == 1
        assert "purge --leaks" in refused.stderr
        assert token not in refused.stdout + refused.stderr
    assert git(laptop.remote, "rev-parse", "main") == published


def test_a_chained_hook_and_ours_both_get_the_refs(machines, tmp_path):
    laptop = machines[0]
    write(laptop.path, ".git/hooks/pre-push.chained", f"#!/bin/sh\ncat > {tmp_path}/seen\n").chmod(0o700)
    laptop.commit_past_the_hooks(A, made_up_token())
    assert laptop.git("push", check=False).returncode == 1
    assert laptop.head() in (tmp_path / "seen").read_text()


def test_only_the_branch_is_pushed_whatever_the_users_settings(machines, user_home):
    laptop = machines[0]
    write(
        user_home, ".gitconfig", "[push]\nfollowTags = true\ndefault = matching\n[commit]\ngpgSign = true\n"
    )
    laptop.vault.add("A fact")
    laptop.git("branch", "proposals/p1")
    laptop.git("tag", "-a", "v1", "-m", "Tag")
    laptop.sync()
    assert git(laptop.remote, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_plain_git_works_and_an_unfinished_merge_is_explained(machines):
    laptop, desktop = machines
    laptop.vault.add("Pushed by hand")
    laptop.git("push")
    desktop.git("pull")
    disagree(machines, A, note("a", "One"), note("a", "Two"), note("a", "Three"))
    desktop.git("commit", "-am", "Edit")
    assert desktop.git("pull", "--no-rebase", check=False).returncode
    assert desktop.texts() == ["Pushed by hand"]
    assert "git merge --abort" in desktop.json("sync")["error"]
    desktop.git("merge", "--abort")
    assert len(desktop.sync().conflicts) == 1


def test_a_push_that_loses_a_race_is_retried(machines):
    laptop, desktop = machines
    laptop.vault.add("Slow")
    desktop.vault.add("Quick")
    rival = f'#!/bin/sh\nrm "$0"\nunset GIT_DIR\ngit -C {desktop.path} push --quiet --no-verify\n'
    write(laptop.path, ".git/hooks/pre-push.chained", rival).chmod(0o700)
    assert laptop.sync().received.added == 1
    assert git(laptop.remote, "rev-parse", "main") == laptop.head()


def test_a_failure_half_way_through_a_merge_leaves_the_old_files(machines, monkeypatch):
    laptop, desktop = machines
    for name in "abc":
        laptop.write(f"memory/{name}.md", name)
    laptop.sync()
    swap = Journal._swap

    def full_disk(self, path, change):
        if path == "memory/c.md":
            raise OSError(28, "No space left on device")
        swap(self, path, change)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "_swap", full_disk)
        with pytest.raises(VaultError, match="No space"):
            desktop.sync()
    assert (desktop.texts(), desktop.git("status", "--porcelain")) == ([], "")
    assert desktop.sync().received.added == 3


def test_a_newer_format_is_not_merged(machines):
    laptop, desktop = machines
    laptop.commit_past_the_hooks("vault.toml", "format = 99\n")
    laptop.git("push")
    with pytest.raises(VaultError, match="newer format"):
        desktop.sync()


def test_a_wrong_remote_is_refused_and_not_remembered(machines, tmp_path):
    laptop, code = machines[0], tmp_path / "code"
    write(code, "main.py", "print()")
    for arguments in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Code")):
        git(code, *arguments)
    assert "other than a vault" in laptop.json("sync", "--remote", code)["error"]
    assert "Check the address" in laptop.json("sync", "--remote", tmp_path / "nowhere")["error"]
    assert "not a git remote" in laptop.json("sync", "--remote=--help")["error"]
    assert sync_status(laptop.store).remote == laptop.remote


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_background_sync_is_opt_in_and_reports_to_status(machines):
    laptop = machines[0]
    laptop.vault.add("A fact")
    assert sync_status(laptop.store).ahead == 1
    assert not start_auto_sync(laptop.store)
    configure(laptop.home, "autoSync = true\n")
    assert start_auto_sync(laptop.store)
    wait_until(lambda: sync_status(laptop.store).ahead == 0)
    assert git(laptop.remote, "rev-parse", "main") == laptop.head()
    Path(laptop.remote).rename(laptop.remote + ".gone")
    start_auto_sync(laptop.store)
    wait_until(lambda: "git fetch failed" in (sync_status(laptop.store).failure or ""))


def hosted(tmp_path, *files):
    """A remote whose only branch is master."""
    for name in files:
        write(tmp_path / "draft", name, "# Title\n")
    for arguments in (("init", "-b", "master"), ("add", "."), ("commit", "-m", "Start")):
        git(tmp_path / "draft", *arguments)
    git(tmp_path, "clone", "--bare", "draft", "hosted.git")
    return tmp_path / "hosted.git"


def test_a_new_repository_with_a_readme_on_master_becomes_a_whole_vault(tmp_path):
    laptop = Machine(tmp_path / "laptop", hosted(tmp_path, "README.md", "LICENSE"))
    laptop.sync()
    assert {"vault.toml", ".gitignore", "LICENSE"} < set(laptop.git("ls-files").split())
    laptop.vault.add("Pushed by hand")
    laptop.git("push")
    assert (
        git(laptop.remote, "for-each-ref", "--format=%(refname:short) %(objectname)")
        == f"master {laptop.head()}"
    )


def test_a_remote_added_with_plain_git_is_checked_too(tmp_path):
    laptop = Machine(tmp_path / "laptop", hosted(tmp_path, "README.md", "posts/hello.md"))
    laptop.git("remote", "add", "origin", laptop.remote)
    assert "other than a vault" in laptop.json("sync")["error"]


def test_a_plain_clone_finds_the_vault_though_the_remotes_default_branch_is_unborn(machines, tmp_path):
    laptop = machines[0]
    laptop.vault.add("A fact")
    laptop.sync()
    git(laptop.remote, "symbolic-ref", "HEAD", "refs/heads/master")
    git(tmp_path, "clone", laptop.remote, "third/vault")
    third = Machine(tmp_path / "third", laptop.remote)
    assert third.sync().commit == laptop.head()
    assert git(laptop.remote, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_only_the_branch_is_fetched_and_its_loss_is_noticed(machines):
    laptop = machines[0]
    git(laptop.remote, "branch", "--move", "main", "main-old")
    with pytest.raises(VaultError, match="rewritten or lost"):
        laptop.sync()
    assert laptop.git("for-each-ref", "refs/remotes") == ""


def test_a_name_that_is_not_utf8_is_merged_like_any_other(machines):
    laptop, desktop = machines
    for machine in machines:
        machine.commit_past_the_hooks(os.fsdecode(b"memory/caf\xe9.md"), machine.home.name)
    assert sync_all(laptop, desktop).sent.added == 1
    assert len([*desktop.path.glob("memory/caf*")]) == 2


def test_a_link_takes_the_place_of_an_empty_folder_only(machines, tmp_path):
    laptop, desktop = machines
    (laptop.path / "user").rmdir()
    (laptop.path / "user").symlink_to(tmp_path)
    laptop.commit_past_the_hooks(A, "Text")
    laptop.sync()
    backup = desktop.write("user/notes.bak", "Mine")
    with pytest.raises(VaultError, match="Move the folder away"):
        desktop.sync()
    backup.unlink()
    assert desktop.sync().commit == laptop.head()


@pytest.mark.parametrize("login", ["me:pa/ss@", "me:p@s s@", "token@", ""])
def test_an_address_is_shown_without_credentials(login):
    url = f"https://{login}example.com:8443/memory.git?private_token=abc"
    assert Remote("origin", url, "main").shown == "https://example.com:8443/memory.git"
