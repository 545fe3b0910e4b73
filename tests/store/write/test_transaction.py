"""Writes under contention, kills, full disks and unhelpful git set-ups."""

import itertools
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import cli, cli_json, configure, git, made_up_token, subjects, write
from vault_memory import Vault, VaultError
from vault_memory.base.paths import Home
from vault_memory.git import locks
from vault_memory.git.message import CommitMessage
from vault_memory.store import Store
from vault_memory.store.worktree import WorkTree

WRITER = """
import sys
from vault_memory import Vault
vault = Vault.open()
for number in range(int(sys.argv[2])):
    print(vault.add(f"Fact {number} of {sys.argv[1]}").entry.path, flush=True)
"""

# Dies just before its Nth step that touches the vault or starts git.
DYING = """
import os, sys
from vault_memory import Vault
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "subprocess.Popen") and "/state/" not in str(arguments[0]):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
Vault.open().add(sys.argv[2])
"""


def python(script, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", script, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    )


def assert_sound(vault):
    assert git(vault.path, "status", "--porcelain") == ""
    git(vault.path, "fsck", "--strict")
    assert not [subject for subject in subjects(vault.path) if subject.startswith("Hand edit")]


def hook(vault, script, name="pre-commit"):
    write(vault.path, f".git/hooks/{name}.chained", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_eight_processes_create_the_vault_and_write_at_once(home):
    writers = [python(WRITER, name, 3) for name in range(8)]
    paths = [path for writer in writers for path in writer.communicate()[0].split()]
    assert [writer.returncode for writer in writers] == [0] * 8
    vault = Vault.open(home)
    assert sorted(paths) == git(vault.path, "ls-tree", "-r", "--name-only", "HEAD", "memory").split()
    assert len(subjects(vault.path)) == 25
    assert home.stat().st_mode & 0o077 == 0
    assert_sound(vault)


def test_threads_share_one_vault(vault):
    def add_and_find(number):
        return vault.add(f"Fact{number}").entry in [hit.entry for hit in vault.search(f"Fact{number}")]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(add_and_find, range(12)))
    assert_sound(vault)


def test_one_of_four_writers_is_killed(home, vault):
    writers = [python(WRITER, name, 10) for name in range(4)]
    acknowledged = [writers[0].stdout.readline().strip()]
    writers[0].kill()
    acknowledged += [path for writer in writers for path in writer.stdout.read().split()]
    assert [writer.wait() for writer in writers][1:] == [0, 0, 0]
    vault.add("The next add")
    assert set(acknowledged) <= set(git(vault.path, "ls-tree", "-r", "--name-only", "HEAD").split())
    assert_sound(vault)


def test_a_kill_at_every_step_leaves_all_of_the_write_or_none(home, vault):
    configure(home, 'memoryCharLimit = 20\nmemoryOverflowStrategy = "fifo-evict"')
    kept = {vault.add("The first of them").entry.text}
    for step in itertools.count():
        text = f"Dies at step {step:03}"
        finished = python(DYING, step, text).wait() == 0
        kept.add(vault.add(f"Comes after {step:03}").entry.text)
        entries = vault.entries()
        committed = f"Add memory: {text}" in subjects(vault.path)
        kept |= {text} if committed else set()
        assert sorted(entry.text for entry in entries) == sorted(kept)
        assert committed or not finished
        assert_sound(vault)
        if finished:
            break
    assert step > 8


def test_a_kill_while_creating_the_vault_is_finished_by_the_next_write(tmp_path, monkeypatch):
    for step in range(0, 24, 3):
        monkeypatch.setenv("VAULT_MEMORY_HOME", str(tmp_path / str(step)))
        python(DYING, step, "kiwi").wait()
        vault = Vault.open()
        vault.add("lime")
        assert "vault.toml" in git(vault.path, "ls-files").split()
        assert_sound(vault)


def test_the_next_writer_waits_for_an_orphaned_git(home, vault):
    hook(vault, "[ -e ../started ] || { touch ../started; sleep 1; }", "commit-msg")
    writer = python(WRITER, "orphan", 1)
    while not (home / "started").exists():
        time.sleep(0.01)
    writer.kill()
    writer.communicate()
    vault.add("lime")
    assert subjects(vault.path)[:2] == ["Add memory: lime", "Add memory: Fact 0 of orphan"]
    assert_sound(vault)


def test_recovery_keeps_an_edit_made_after_the_kill(home, vault):
    entry = vault.add("kiwi").entry
    hook(vault, 'rm "$0"; kill -9 0')
    script = f"from vault_memory import Vault; Vault.open().replace({entry.id!r}, 'half done')"
    assert (
        subprocess.run([sys.executable, "-c", script], start_new_session=True).returncode == -signal.SIGKILL
    )
    write(vault.path, entry.path, "The owner's text")
    vault.add("lime")
    assert git(vault.path, "show", f"HEAD:{entry.path}") == "The owner's text"


@pytest.mark.parametrize("room", [0, 5, 200, 500, 700])
def test_a_full_disk_leaves_the_old_bytes_and_no_false_success(vault, room):
    entry = vault.add("kiwi").entry
    script = f"""
import json, resource
from vault_memory import Vault
vault = Vault.open()
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
result = vault.call("memory_replace", dict(id={entry.id!r}, content="lime"))
print(json.dumps([result, len(vault.search("kiwi lime"))]))
"""
    result, hits = json.loads(python(script).communicate()[0])
    assert hits == 1
    assert vault.get(entry.id).text == ("lime" if result["success"] else "kiwi")
    assert result["success"] == (subjects(vault.path)[0] == "Replace memory: lime")
    assert room > 200 or not result["success"]
    vault.add("The next add")
    assert_sound(vault)


def test_a_refusing_hook_leaves_the_old_bytes(vault):
    entry = vault.add("kiwi").entry
    hook(vault, "echo not today >&2; exit 1")
    for change in (
        lambda: vault.add("lime"),
        lambda: vault.replace(entry.id, "x"),
        lambda: vault.remove(entry.id),
    ):
        with pytest.raises(VaultError, match="not today"):
            change()
    assert vault.entries() == [entry]
    assert_sound(vault)


def test_a_save_during_our_commit_is_kept_as_a_hand_edit(vault):
    entry = vault.add("kiwi").entry
    hook(vault, f'rm "$0"; printf "The owner\'s text" > {entry.path}')
    vault.replace(entry.id, "lime")
    assert git(vault.path, "show", f"HEAD:{entry.path}").endswith("lime")
    assert (vault.path / entry.path).read_text() == "The owner's text"


def test_a_save_just_before_our_write_makes_the_change_start_again(vault):
    entry = vault.add("Port 8100").entry
    write(vault.path, "memory/other.md", "So that a hand edit is committed first")
    hook(vault, f'rm "$0"; echo "Logs go to syslog" >> {entry.path}')
    result = vault.call("memory_replace", {"target": "memory", "old_text": "8100", "content": "Port 8200"})
    assert "would drop the rest" in result["error"]
    assert vault.get(entry.id).text == "Port 8100\nLogs go to syslog"


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_a_leftover_git_lock_is_cleared(vault, lock):
    os.utime(write(vault.path, f".git/{lock}", ""), (0, 0))
    assert vault.add("kiwi").commit
    assert_sound(vault)


def test_the_lock_of_a_running_git_is_respected(home, vault, monkeypatch):
    monkeypatch.setattr(locks, "_LOCK_TIMEOUT_S", 1.5)
    write(vault.path, "README.md", "Mine")
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qa"]
    editor = {"GIT_EDITOR": "touch ../editing; read line; echo Mine >"}
    with subprocess.Popen(command, cwd=vault.path, env=os.environ | editor, stdin=subprocess.PIPE) as by_hand:
        while not (home / "editing").exists():
            time.sleep(0.01)
        with pytest.raises(VaultError, match="A git command is running"):
            vault.add("kiwi")
    assert (by_hand.returncode, subjects(vault.path)[0]) == (0, "Mine")


def test_what_the_user_staged_stays_staged(vault):
    for path in ("notes.txt", "memory/wip.md"):
        write(vault.path, path, "kiwi")
    git(vault.path, "add", "-A")
    written = vault.add("lime")
    assert git(vault.path, "show", "--name-only", "--format=") == written.entry.path
    assert git(vault.path, "status", "--porcelain") == "A  memory/wip.md\nA  notes.txt"


def test_removing_a_staged_entry_first_puts_it_in_history(vault):
    write(vault.path, "memory/wip.md", "kiwi")
    git(vault.path, "add", "-A")
    vault.remove("memory/wip.md")
    assert git(vault.path, "show", "HEAD~:memory/wip.md") == "kiwi"


def test_global_settings_and_git_variables_change_nothing(user_home, home, tmp_path):
    git(tmp_path, "init", "-q", "other")
    write(user_home, ".config/git/ignore", "*.md\n")
    write(user_home, ".config/git/attributes", "* filter=broken text eol=crlf\n")
    write(
        user_home,
        ".gitconfig",
        "[core]\nhooksPath = /nowhere\nautocrlf = true\nsafecrlf = true\n[commit]\ngpgSign = true\n"
        '[init]\ndefaultBranch = trunk\n[filter "broken"]\nclean = false\nrequired = true\n'
        "[user]\nuseConfigOnly = true",
    )
    other = tmp_path / "other/.git"
    hostile = {
        "GIT_DIR": str(other),
        "GIT_WORK_TREE": str(other.parent),
        "GIT_INDEX_FILE": str(other / "stolen"),
        "GIT_OBJECT_DIRECTORY": str(other / "objects"),
        "GIT_AUTHOR_DATE": "nonsense",
        "GIT_CONFIG_PARAMETERS": "'core.bare'='true'",
        "GIT_CONFIG_COUNT": "not a number",
        "GIT_GLOB_PATHSPECS": "1",
    }
    before = sorted(other.rglob("*"))
    cli("init", env=hostile)
    write(home, "vault/memory/a.md", "kiwi\r\n")
    assert cli_json("add", "lime", env=hostile)["success"]
    assert sorted(other.rglob("*")) == before
    assert (
        git(home / "vault", "log", "--format=%s", "-2", "main")
        == "Add memory: lime\nHand edit: add memory/a.md"
    )


def test_a_global_config_that_git_cannot_read_changes_nothing(user_home, home):
    write(user_home, ".gitconfig", "[broken")
    assert cli_json("add", "kiwi", env={"GIT_PYTHON_GIT_EXECUTABLE": "/nowhere"})["success"]


def test_index_version_4_is_fine(vault):
    git(vault.path, "update-index", "--index-version", "4")
    vault.add("kiwi")
    assert_sound(vault)


def test_off_a_branch_or_mid_merge_reads_work_and_writes_explain(vault):
    vault.add("kiwi")
    git(vault.path, "switch", "--detach")
    with pytest.raises(VaultError, match="git switch main"):
        vault.add("lime")
    git(vault.path, "commit", "--allow-empty", "-m", "Aside")
    aside = git(vault.path, "rev-parse", "HEAD")
    git(vault.path, "switch", "main")
    git(vault.path, "merge", "--no-ff", "--no-commit", aside)
    with pytest.raises(VaultError, match="git merge --abort"):
        vault.add("lime")
    assert len(vault.search("kiwi")) == 1


def committed(vault):
    return git(vault.path, "ls-tree", "-r", "--name-only", "HEAD", "memory").split()


def test_commit_takes_a_file_that_was_moved_with_git_and_then_edited(vault):
    git(vault.path, "mv", vault.add("kiwi").entry.path, "memory/renamed.md")
    write(vault.path, "memory/renamed.md", "lime")
    cli("commit")
    assert (committed(vault), git(vault.path, "status", "--porcelain")) == (["memory/renamed.md"], "")


def test_removing_an_entry_that_was_moved_with_git_removes_it_from_both_places(vault):
    git(vault.path, "mv", vault.add("kiwi").entry.path, "memory/renamed.md")
    vault.remove("memory/renamed.md")
    assert committed(vault) == []


def test_an_entry_that_is_moved_and_half_edited_is_not_committed_as_deleted(vault):
    entry = vault.add("kiwi").entry
    file = (vault.path / entry.path).rename(vault.path / "user/renamed.md")
    file.write_text(file.read_text() + "<<<<<<< mine\none\n=======\ntwo\n>>>>>>> theirs\n")
    vault.add("lime", target="user")
    assert committed(vault) == [entry.path]


def test_a_file_in_a_nested_repository_is_never_deleted_by_us(vault):
    git(vault.path, "init", "-q", "memory/wiki")
    file = write(vault.path, "memory/wiki/a.md", "kiwi")
    with pytest.raises(VaultError, match="repository of its own"):
        vault.remove("memory/wiki/a.md")
    assert file.exists()
    assert "repository of its own" in cli("status").stderr


def test_a_long_lived_writer_knows_what_git_status_would_say(home, vault):
    store, root = Store(Home(home)), vault.path
    steps = [
        lambda: None,
        lambda: write(root, "memory/a.md", "apple"),
        lambda: write(root, "memory/[b]*.md", made_up_token()),
        lambda: write(root, "memory/a.md", "apricot"),
        lambda: write(root, "memory/new/c.md", "cherry"),
        lambda: (root / "memory/a.md").rename(root / "memory/new/a.md"),
        lambda: git(root, "rm", "-q", "--cached", "memory/new/c.md"),
        lambda: git(root, "reset", "-q", "--soft", "HEAD~2"),
        lambda: write(root, ".gitignore", "?b]*.md\n"),
        lambda: git(root, "reset", "-q"),
        lambda: vault.add("From another process"),
        lambda: (root / "memory/new/c.md").unlink(),
        lambda: git(root, "switch", "-qc", "other"),
    ]
    for step in steps:
        step()
        for hand_edits in (False, True):
            believed, true = store.write(lambda t: (t.status, t.repository.status()), hand_edits=hand_edits)
            assert believed == true


def test_an_interrupt_while_git_is_committing_saves_nothing(home, vault):
    def interrupt():
        raise KeyboardInterrupt

    def plan(transaction):
        transaction.write("memory/a.md", b"apple")
        transaction.commit(CommitMessage(subject="Add", action="add", actor="test"), meanwhile=interrupt)

    with pytest.raises(KeyboardInterrupt):
        Store(Home(home)).write(plan)
    assert subjects(vault.path) == ["Create the vault"]
    assert vault.entries() == []
    assert_sound(vault)


@pytest.mark.parametrize("rules", [".gitignore", "projects/.gitignore", ".git/info/exclude"])
def test_a_new_file_that_git_ignores_is_never_committed(project_vault, rules):
    write(project_vault.path, rules, "orchard/\n")
    with pytest.raises(VaultError, match=r"projects/orchard/.* matches \.gitignore"):
        project_vault.add("kiwi", target="project")
    kept = project_vault.add("lime").entry
    assert project_vault.entries() == [kept]
    assert "orchard" not in git(project_vault.path, "ls-files")


def test_a_folder_with_a_strict_gitignore_can_become_a_vault(home):
    write(home, "vault/.gitignore", "*\n!*/\n!*.md\n")
    vault = Vault.open(home)
    assert committed(vault) == []
    assert vault.add("kiwi").commit


def test_every_file_that_the_starting_gitignore_names_is_skipped(vault):
    for rule in (vault.path / ".gitignore").read_text().split():
        name = rule.replace("*", "x").replace("[a-p]", "p").strip("\\/")
        assert WorkTree(vault.path).skips(f"skills/a/{name}"), rule


def test_an_interrupt_does_not_wait_for_a_hook_that_nobody_is_listening_to(vault):
    hook(vault, 'sleep 0.5; kill -INT "$WRITER"; yes; exit 1')
    script = "import os, signal; os.environ['WRITER'] = str(os.getpid())\n"
    script += "signal.signal(signal.SIGINT, signal.default_int_handler)"
    with python(script + WRITER, "one", 1) as writer:
        try:
            assert writer.wait(20) == -signal.SIGINT
        finally:
            writer.kill()
    assert vault.entries() == []
    assert_sound(vault)


def test_a_writer_that_was_interrupted_while_scanning_still_commits_hand_edits(vault, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    vault.add("kiwi")
    (vault.path / "memory/new").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(WorkTree, "_ignore_rules", interrupt)
        with pytest.raises(KeyboardInterrupt):
            vault.add("lime")
    vault.add("lime")
    write(vault.path, "memory/new/a.md", "apple")
    vault.add("mango")
    assert subjects(vault.path)[1] == "Hand edit: add memory/new/a.md"


def test_text_that_a_noisy_hook_refused_is_never_served(home, vault):
    other = Vault.open(home)
    entry = vault.add("kiwi").entry
    for reader in (vault, other) * 2:
        assert reader.search("kiwi")
    hook(vault, "yes | head -c 300000; exit 1")
    for attempt in (lambda: vault.add("zebra"), lambda: vault.replace(entry.id, "zebra")):
        with pytest.raises(VaultError, match="not saved"):
            attempt()
        for reader in (other, vault):
            assert [hit.entry for hit in reader.search("kiwi OR zebra")] == [entry]
