"""Purging from files that are not plain entries, and naming what to purge."""

import random
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.maintenance.purge.test_run import WORD, alone, gone
from tests.support import git, made_up_token
from tests.sync.machines import Machine, note, sync_all
from vault_memory.git.repository import Repository
from vault_memory.maintenance.purge import redactor, run, targets
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.scanner.contents import BLOCK
from vault_memory.store.write import kept

__all__ = ["alone"]


def noise(size):
    return b"\0\0\0" + random.Random(size).randbytes(size - 3)


def test_an_entry_is_named_as_show_names_it(alone):
    for name in ("absolute", "relative", "removed", "Linked note", "kept"):
        alone.write(f"daily/{name}.md", f"A quokka that is {name}" if name != "kept" else "A wombat")
    alone.cli("commit")
    (alone.path / "daily/removed.md").unlink()
    names = (alone.path / "daily/absolute.md", "relative.md", "./removed.md", "[[Linked note]]")

    assert alone.json("purge", *names, "--yes", cwd=alone.path / "daily")["success"]
    assert alone.texts() == ["A wombat"]
    assert gone(alone, "quokka")


@pytest.mark.parametrize("name", ["x", "memory/a.md", "memory/copy of a.md"])
def test_an_entry_goes_with_its_exact_copy(alone, name):
    alone.commit_past_the_hooks("memory/a.md", note("x", "An earlier quokka"))
    for path in ("memory/a.md", "memory/copy of a.md"):
        alone.write(path, note("x", "The quokka fact"))
    alone.vault.add("Another fact")

    assert alone.json("purge", name, "--yes")["erased"] == ["memory/a.md", "memory/copy of a.md"]
    assert alone.texts() == ["Another fact"]
    assert gone(alone, "quokka")


def test_an_exact_copy_goes_but_another_file_with_that_id_stays(alone):
    for name, text in (("a", "Quokka"), ("b", "Quokka"), ("c", "Wombat")):
        alone.write(f"memory/{name}.md", note("x", text))
    assert alone.json("purge", "memory/a.md", "--yes")["erased"] == ["memory/a.md", "memory/b.md"]
    assert alone.texts() == ["Wombat"]
    assert gone(alone, "Quokka")


def test_an_attachment_is_purged_by_its_path_on_every_machine(machines):
    laptop, desktop = machines
    laptop.write("memory/visas/passport.png", noise(500) + b"quokka")
    laptop.vault.add("A fact")
    sync_all(laptop, desktop)
    assert laptop.json("purge", "memory/visas/passport.png", "--yes")["remote"]
    run.adopt_remote(desktop.store, "test")
    for machine in machines:
        assert gone(machine, "quokka", "passport", "visas")
        assert (machine.texts(), machine.git("status", "--porcelain")) == (["A fact"], "")
    assert "ever had" in laptop.json("purge", "vault.toml", "--yes")["error"]


def test_a_secret_is_found_in_large_and_binary_files_by_both_machines(machines):
    laptop, desktop = machines
    word = WORD.encode()
    contents = {
        "split.pdf": lambda secret: noise(BLOCK - 5) + secret + noise(100),
        "wide.doc": lambda secret: noise(101) + secret.decode().encode("utf-16-le") + noise(100),
        "long.csv": lambda secret: b"a b\n" * (BLOCK // 2) + secret,
        "legacy.csv": lambda secret: "Это старая заметка про сарай ".encode("cp1251") + secret,
    }
    for name, content in contents.items():
        laptop.write(f"memory/{name}", content(word))
    laptop.git("add", ".")
    laptop.git("commit", "--no-verify", "-m", "Attach")
    sync_all(laptop, desktop)
    desktop.write("untracked.bin", contents["split.pdf"](word))

    result = laptop.json("purge", "--secret", "--yes", stdin=WORD)
    assert result["binary"] == ["memory/split.pdf", "memory/wide.doc"]
    assert "2 binary files may no longer open" in result["warnings"][0]
    assert run.adopt_remote(desktop.store, "test").commit == laptop.head()
    for machine in machines:
        assert gone(machine, WORD)
        for name, content in contents.items():
            assert (machine.path / "memory" / name).read_bytes() == content(b"REDACTED")
    assert laptop.git("status", "--porcelain") == ""


def test_what_cannot_be_searched_is_named(alone):
    alone.write("memory/a.pdf", noise(100))
    git(alone.path, "init", "-q", "memory/nested")
    error = alone.json("purge", "--secret", "--yes", stdin=WORD)["error"]
    assert "Compressed text in 1 binary file" in error
    assert "memory/nested/ is a git repository of its own" in error


@pytest.mark.parametrize("committed", [False, True])
def test_memory_stays_flat_beside_a_large_file(alone, committed):
    entry = alone.vault.add("The quokka fact").entry.id
    alone.write("talk.mp4", bytes(16 * BLOCK) + WORD.encode())
    if committed:
        alone.git("add", ".")
        alone.git("commit", "--no-verify", "-m", "Attach")
    tracemalloc.start()
    try:
        tombstone, _ = targets.entries(Inventory(Repository(alone.path)), [entry], alone.store.guard)
        run.purge(alone.store, "test", tombstone)
        run.purge(alone.store, "test", targets.secret(WORD))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 12 * BLOCK
    assert gone(alone, "quokka", WORD)


@given(st.lists(st.text("abc", max_size=7).map(str.encode)))
def test_replacing_in_blocks_is_replacing_in_the_whole(blocks):
    replacements = {b"abca": b"1", b"ab": b"2", b"cc": b"3"}
    whole = b"".join(blocks)
    expected = re.sub(b"abca|ab|cc", lambda match: replacements[match[0]], whole)
    assert b"".join(redactor.replaced(blocks, replacements)) == expected
    assert redactor.found_in(blocks, replacements) == {one for one in replacements if one in whole}


def test_what_repairs_kept_is_purged_too(alone):
    token = made_up_token()
    texts = {"memory/a.md": note("a", "Quokka"), "memory/b.md": f"Key {token}", "memory/c.md": "Wombat"}
    items = {path: text.encode() for path, text in texts.items()} | {f"{kept.GIT}/objects/ab": b"packed"}
    folder = kept.keep(alone.store.vault, "recovery", items)

    assert alone.json("purge", "a", "--yes")["erased"] == ["memory/a.md"]
    assert alone.json("purge", "--leaks", "--yes")["redacted"] == ["memory/b.md"]
    left = {file.name: file.read_text() for file in folder.rglob("*") if file.is_file()}
    assert left == {"b.md": "Key REDACTED", "c.md": "Wombat"}


def test_a_masked_note_is_purged_by_name_or_of_its_secret(alone):
    alone.write("inbox.md", f"Quokka {made_up_token(1)}")
    alone.write("rules/keys.mdc", f"Wombat {made_up_token(2)}")
    assert len(alone.texts()) == 2
    alone.json("purge", "inbox.md", "--yes")
    alone.json("purge", "--leaks", "--yes")
    assert alone.texts() == ["Wombat REDACTED"]
    assert gone(alone, "Quokka", made_up_token(1), made_up_token(2))


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_edits_that_git_overlooks_are_searched_and_kept(alone, flag):
    for name in ("a", "b"):
        alone.write(f"{name}.md", "Rota" if name == "a" else f"Plan {WORD}")
    alone.cli("commit")
    alone.git("update-index", flag, "a.md", "b.md")
    alone.write("a.md", f"Rota {made_up_token()}")
    alone.write("b.md", f"Better plan {WORD}")

    assert alone.json("purge", "--leaks", "--yes")["redacted"] == ["a.md"]
    assert alone.json("purge", "--secret", "--yes", stdin=WORD)["redacted"] == ["b.md"]
    assert alone.texts() == ["Better plan REDACTED", "Rota REDACTED"]
    assert gone(alone, made_up_token(), WORD)


def test_what_a_killed_gc_left_neither_stops_a_purge_nor_survives_it(alone):
    entry = alone.vault.add("The quokka fact").entry.id
    for name in ("packed-refs.new", "objects/info/commit-graph.lock", "objects/pack/.tmp-1-pack-a.pack"):
        alone.write(f".git/{name}", "quokka")
    assert alone.json("purge", entry, "--yes")["success"]
    assert gone(alone, "quokka")


def test_a_long_preview_is_cut_and_says_so(alone):
    for number in range(120):
        alone.write(f"projects/acme/memory/notes/{number}.md", f"Note {number}")
    preview = alone.json("purge", "--project", "acme", "--dry-run")
    assert (len(preview["erased"]), preview["omitted"]) == (100, {"erased": 20})
    assert len(alone.json("purge", "--project", "acme", "--dry-run", "--all")["erased"]) == 120


def test_a_repository_that_cannot_be_rewritten_is_refused_with_the_reason(alone, tmp_path):
    entry = alone.vault.add("A fact").entry.id
    alone.write(".gitattributes", "*.md filter=git-crypt\n")
    assert "cannot search filtered files" in alone.json("purge", entry, "--yes")["error"]

    git(tmp_path, "init", "-q", "-b", "main", "--object-format=sha256", "new/vault")
    machine = Machine(tmp_path / "new", "")
    assert "SHA-256" in machine.json("purge", machine.vault.add("A fact").entry.id, "--yes")["error"]
    assert machine.texts() == ["A fact"]


def test_a_reftable_repository_is_purged(tmp_path):
    if git(tmp_path, "init", "-b", "main", "--ref-format=reftable", "new/vault", check=False).returncode:
        pytest.skip("this git has no reftable")
    machine = Machine(tmp_path / "new", "")
    entry = machine.vault.add("The quokka fact").entry.id
    machine.vault.add("Another fact")
    assert machine.json("purge", entry, "--yes")["warnings"] == []
    assert gone(machine, "quokka")
    assert (machine.texts(), machine.git("reflog")) == (["Another fact"], "")
