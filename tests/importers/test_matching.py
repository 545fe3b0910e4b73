"""Importing real collections of notes, and importing them again."""

import shutil
import tracemalloc
import unicodedata

import pytest

from tests.support import cli, cli_json, git, made_up_token, subjects, write
from tests.sync.conftest import machines
from tests.sync.machines import sync_all
from vault_memory import Vault
from vault_memory.api.client import Client
from vault_memory.api.imports import from_claude_code, from_markdown
from vault_memory.base import limits
from vault_memory.base.paths import Home
from vault_memory.store import Store
from vault_memory.store.caller import Caller

__all__ = ["machines"]

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture
def notes(tmp_path):
    return tmp_path / "notes"


def run(home, folder, dry_run=False):
    return from_markdown(Client.of(Home(home), Caller(actor="test", cwd=home)), folder, dry_run=dry_run)


def changes(report):
    return {one.source: one.change for one in report.imported}


def texts(home):
    entries = Store(Home(home)).read(lambda view: view.catalog.entries())
    return {entry.path.removeprefix("memory/notes/"): entry.text for entry in entries}


def test_an_obsidian_vault_arrives_as_it_is(home, notes):
    untouched = {
        "Templates/Daily.md": b"---\ntags: [daily]\n---\n## Notes",
        "Meta/Meeting.md": b"---\ndate: {{date}}\ntype: meeting\n---\n",
        "Attachments/a photo.png": PNG,
        "Books.base": b"views: []",
    }
    others = {
        "rules/go.mdc": "---\nglobs: **/*.go\n---\nHandle errors.",
        "People/Rani.md": "---\nrole: engineer\n---\n",
        "Rollout.md": "---\ntitle: Rollout: phase two\n---\nSee ![[a photo.png]] and [[Why? Because...]]",
        "Why? Because....md": "    indented code\nText",
        "a/b/c/d/e/f/g/index.md": "![[Books.base]]",
        "a/index.md": "![[Books.base]]",
        f"- {'long ' * 40}#1.md": "Long name.",
    }
    for name, content in (untouched | others).items():
        write(notes, name, content)
    report = run(home, notes)

    assert (report.skipped, [one.remark for one in report.imported if one.remark]) == ([], [])
    committed = git(home / "vault", "ls-files", "-z", "memory/notes").split("\0")[:-1]
    assert sorted(committed) == sorted(f"memory/notes/{name}" for name in untouched | others)
    for name, data in untouched.items():
        assert (home / "vault/memory/notes" / name).read_bytes() == data
    found = texts(home)
    assert found["Why? Because....md"] == "    indented code\nText"
    assert found["People/Rani.md"] == "role: engineer"
    assert Vault.open(home).get("memory/notes/Rollout.md").title == "Rollout: phase two"
    assert run(home, notes).unchanged == len(untouched | others)


def test_one_bad_file_costs_only_itself(home, vault, notes):
    vault.add("A fact")
    write(home, "vault/.gitignore", "draft*\n")
    write(home, "vault/.vaultignore", "private/\n")
    write(home, "vault/.gitattributes", "*.pdf filter=lfs\n")
    git(home, "init", "-q", "vault/memory/notes/cloned")
    for name in ("draft.md", "private/a.md", "cloned/a.md", "book.pdf", "good.md", "GIT~1/b.md"):
        write(notes, name, f"Text of {name}")
    write(notes, "film.mp4", bytes(limits.ATTACHMENT_BYTES + 1))
    write(notes, "zeroed.png", bytes(64))
    write(notes, "keys.png", PNG + b"\0" + made_up_token().encode())
    report = run(home, notes)

    assert [one.path for one in report.imported] == ["memory/notes/good.md", "memory/notes/GIT-1/b.md"]
    reasons = {one.source: one.reason for one in report.skipped}
    for source, cause in {
        "draft.md": ".gitignore",
        "private/a.md": ".vaultignore",
        "cloned/a.md": "repository of its own",
        "book.pdf": "filter lfs",
        "film.mp4": f"over {limits.ATTACHMENT_BYTES:,} bytes",
        "keys.png": "matches the rule",
    }.items():
        assert cause in reasons[source]
    assert reasons["zeroed.png"] == "it holds only zero bytes, as after a crash"


def test_names_that_some_disks_confuse_lose_nothing(home, notes):
    names = [
        "Café.md",
        unicodedata.normalize("NFD", "Café.md"),
        "CAFÉ.md",
        "Tea/a.md",
        "tea/a.md",
        "b.md/c.md",
    ]
    for number, name in enumerate([*names, "b.txt"]):
        write(notes, name, f"Note {number}")
    count = len([file for file in notes.rglob("*") if file.is_file()])
    paths = [one.path for one in run(home, notes).imported]
    assert len({unicodedata.normalize("NFC", path).casefold() for path in paths}) == count
    assert len(set(texts(home).values())) == count

    write(notes, names[1], "Edited")
    assert [*changes(run(home, notes)).values()] == ["updated"]
    assert len(set(texts(home).values())) == count


def test_an_edited_note_or_attachment_is_updated_in_place(home, notes):
    write(notes, "a.md", "Deploys go out on Tuesdays")
    write(notes, "moved.md", "One")
    write(notes, "p.png", PNG)
    run(home, notes)
    before = Vault.open(home).get("memory/notes/a.md")
    (home / "vault/memory/notes/moved.md").rename(home / "vault/user/moved.md")
    write(notes, "a.md", "Something else entirely")
    write(notes, "moved.md", "Two")
    write(notes, "p.png", PNG * 2)

    assert set(changes(run(home, notes, dry_run=True)).values()) == {"updated"}
    assert texts(home)["a.md"] == before.text
    assert "Updated 2 entries, 1 attachment." in cli("import", "markdown", notes).stdout
    assert texts(home) == {"a.md": "Something else entirely", "user/moved.md": "Two"}
    assert (home / "vault/memory/notes/p.png").read_bytes() == PNG * 2
    assert Vault.open(home).get(before.id).created == before.created

    write(notes, "a.md", before.text)
    assert changes(run(home, notes)) == {"a.md": "updated"}
    cli_json("undo")
    assert texts(home)["a.md"] == "Something else entirely"
    assert changes(run(home, notes)) == {"a.md": "updated"}


def test_a_note_edited_on_both_sides_survives_twice_and_a_removed_one_stays_removed(home, notes):
    write(notes, "a.md", "Base")
    write(notes, "b.md", "Removed here")
    run(home, notes)
    vault = Vault.open(home)
    vault.replace("memory/notes/a.md", "Mine")
    vault.remove("memory/notes/b.md")
    write(notes, "a.md", "Theirs")
    write(notes, "b.md", "Removed here, edited there")

    said = cli("import", "markdown", notes).stdout
    assert "edited here too, so both are kept" in said
    assert "stays removed" in said
    write(notes, "a.md", "Theirs again")
    run(home, notes)
    assert texts(home) == {"a.md": "Mine", "a-imported.md": "Theirs again"}

    assert cli_json("resolve", "memory/notes/a.md", "--keep", "copy")["success"]
    write(notes, "a.md", "Theirs at last")
    run(home, notes)
    assert texts(home) == {"a.md": "Theirs at last"}


def test_a_renamed_note_is_renamed(home, notes):
    write(notes, "old.md", "A note")
    run(home, notes)
    (notes / "old.md").rename(notes / "new.md")
    run(home, notes)
    assert texts(home) == {"new.md": "A note"}


def test_a_second_machine_updates_and_a_stale_copy_does_not(machines, notes, tmp_path):
    laptop, desktop = machines
    write(notes, "a.md", "One")
    run(laptop.home, notes)
    sync_all(laptop, desktop)
    there = shutil.copytree(notes, tmp_path / "desktop-disk/notes")
    write(there, "a.md", "Two")
    assert changes(run(desktop.home, there)) == {"a.md": "updated"}
    sync_all(desktop, laptop)

    assert run(laptop.home, notes).imported == []
    write(notes, "a.md", "Three")
    run(laptop.home, notes)
    assert texts(laptop.home) == {"a.md": "Three"}


def test_another_folder_of_the_same_name_replaces_nothing(home, tmp_path):
    for place, text in (("work", "Ship the release"), ("home", "Paint the gate")):
        write(tmp_path, f"{place}/notes/todo.md", text)
        run(home, tmp_path / place / "notes")
    write(tmp_path, "home/notes/todo.md", "Mow the lawn")
    run(home, tmp_path / "home/notes")
    assert sorted(texts(home).values()) == ["Mow the lawn", "Ship the release"]


def test_notes_that_the_first_release_imported_are_updated_too(home, vault, notes):
    """The first release named each file's id in the commit, and nothing more."""
    vault.add("A fact")
    ids = {"What- Now": "aaaaaaaaaa", "mine": "bbbbbbbbbb", "gone": "cccccccccc"}
    for name, entry_id in ids.items():
        front = f"id: {entry_id}\ncreated: 2020-01-01T00:00:00.000Z\nsource: markdown"
        write(home, f"vault/memory/notes/{name}.md", f"---\n{front}\n---\nOld {name}")
    git(home / "vault", "add", ".")
    trailers = "".join(f"Id: {entry_id}\n" for entry_id in ids.values())
    git(
        home / "vault",
        "commit",
        "-m",
        f"Import 3 items from markdown\n\nAction: import\n{trailers}Actor: cli",
    )
    vault.replace(ids["mine"], "Edited here")
    vault.remove(ids["gone"])
    for name in ("What? Now.txt", "mine.md", "gone.md"):
        write(notes, name, f"New {name[:4]}")

    assert changes(run(home, notes)) == {"What? Now.txt": "updated", "mine.md": "conflict"}
    assert sorted(texts(home).values()) == ["A fact", "Edited here", "New What", "New mine"]
    assert vault.get(ids["What- Now"]).text == "New What"


def test_a_note_with_a_suspected_secret_is_searched_but_stays_out_of_git(home, notes):
    token = made_up_token()
    write(notes, "keys.md", f"The quokka token is {token}")
    (imported,) = run(home, notes).imported
    assert imported.masked
    assert "quokka" in texts(home)["keys.md"]
    assert token not in texts(home)["keys.md"]
    assert token in (home / "vault" / imported.path).read_text()
    assert subjects(home / "vault") == ["Create the vault"]
    assert run(home, notes).unchanged == 1

    write(notes, "keys.md", f"The wombat token is {token}")
    assert changes(run(home, notes)) == {"keys.md": "updated"}
    write(notes, "keys.md", "The token is in the safe")
    run(home, notes)
    Vault.open(home).add("A fact")
    assert texts(home)["keys.md"] == "The token is in the safe"
    assert git(home / "vault", "status", "--porcelain") == ""
    assert token not in git(home / "vault", "log", "-p")


def test_claude_codes_edited_memory_is_updated(home, user_home):
    for text in ("Built with make", "Use just"):
        write(user_home, ".claude/projects/-srv-orchard/memory/build.md", text)
        from_claude_code(Client.of(Home(home), Caller(actor="test", cwd=home)), None, dry_run=False)
    assert texts(home) == {"projects/orchard/memory/claude-code/build.md": "Use just"}


def test_a_long_report_is_cut_without_hiding_the_rare_reason(home, notes):
    for number in range(150):
        write(notes, f"{number}.zip", "x")
    write(notes, "z.md", "")
    lines = cli("import", "markdown", notes).stdout.splitlines()
    assert (len(lines), lines[0]) == (22, "Skipped z.md: it is empty.")
    assert cli_json("import", "markdown", notes)["omitted"] == {"skipped": 51}
    assert len(cli_json("import", "markdown", notes, "--all")["skipped"]) == 151


def test_memory_stays_flat_with_many_attachments(home, vault, notes):
    vault.add("A fact")
    for number in range(20):
        write(notes, f"{number}.png", PNG + bytes([number]) * 2**20)
    tracemalloc.start()
    try:
        assert len(run(home, notes).imported) == 20
        assert tracemalloc.get_traced_memory()[1] < 12 * 2**20
    finally:
        tracemalloc.stop()
