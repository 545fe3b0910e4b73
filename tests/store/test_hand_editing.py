"""Whatever an editor does, the next search is right and nothing of the owner's is lost."""

import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import cli, cli_json, git, subjects, write
from vault_memory import Vault, VaultError

CLEAN = "---\nid: n1\ncreated: 2026-03-25\ntags: [café, build]\n---\nThe café’s build\nis slow.\n"


def texts(vault, query):
    return [hit.entry.text for hit in vault.search(query)]


def problems():
    return [(p["path"], p["line"], p["rule"]) for p in cli_json("status")["problems"]]


def test_each_kind_of_edit_shows_in_the_very_next_search(vault):
    file = write(vault.path, "memory/note [draft] (1).md", "kiwi one")
    assert texts(vault, "kiwi") == ["kiwi one"]
    for word in ("two", "six", "ten"):
        before = file.stat()
        file.write_text(f"kiwi {word}")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert texts(vault, "kiwi") == [f"kiwi {word}"]
    moved = write(vault.path, "projects/acme/failures/old/note.md", "")
    file.replace(moved)
    [entry] = vault.entries()
    assert (entry.project, entry.target, entry.tier) == ("acme", "failure", "extended")
    shutil.rmtree(vault.path / "projects")
    assert texts(vault, "kiwi") == []


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN.replace("---\n", "--- \n"),
        CLEAN.replace("id:", "ID:").replace("created", "Created").replace("tags", "Tags"),
        CLEAN.replace("[café, build]", "café, build"),
        CLEAN.replace("[café, build]", "#café #build"),
        CLEAN.replace(" [café, build]", "\n  - café\n  - '#build'"),
        *(
            CLEAN.replace("2026-03-25", date)
            for date in (
                "2026/3/25",
                "25.03.2026",
                "25/03/2026",
                "3/25/26",
                "March 25, 2026",
                "25 Mar 2026",
                "2026年3月25日",
                "Wed, 25 Mar 2026 02:00:00 +0200",
                '"2026-03-25 00:00"',
            )
        ),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(vault, saved):
    write(vault.path, "memory/a.md", CLEAN)
    clean = vault.get("n1")
    write(vault.path, "memory/a.md", saved)
    assert vault.get("n1") == clean
    assert "warnings" not in vault.call("memory_search", {"query": "cafe"})


@pytest.mark.parametrize(
    "line", ["created: 01/02/2026", "created: soon", "category: misc", "pinned: maybe", "id: b"]
)
def test_an_unclear_value_is_reported_by_line_and_the_entry_still_served(vault, line):
    write(vault.path, "memory/a.md", f"---\nid: a\n{line}\n---\nkiwi")
    result = vault.call("memory_search", {"query": "kiwi"})
    assert (result["count"], result.get("warnings")) == (1, None)
    assert "memory/a.md:3: warning" in cli("status").stdout


def test_titles_headings_and_tags_are_read_as_obsidian_does(vault):
    body = "# Release *steps*\nSee #ops/deploy, not `#code`, [#link](x), \\#escaped or #41."
    body += "\n```\n# no\n#fenced\n```"
    write(vault.path, "memory/Shipping checklist.md", body)
    [entry] = vault.entries()
    assert (entry.title, entry.tags) == ("Release steps", ("ops/deploy",))
    assert texts(vault, "checklist") == [body]


def test_editor_junk_and_ignored_files_are_neither_served_nor_committed(vault):
    write(vault.path, ".vaultignore", "drafts/\r\n*.private.md\n!keep.private.md\n!\n")
    skipped = [
        "a.md~",
        ".a.md.swp",
        ".#a.md",
        "#a.md#",
        "~$a.md",
        "a.md.bak",
        "drafts/a.md",
        "a.private.md",
        ".trash/a.md",
    ]
    for name in [*skipped, "keep.private.md"]:
        write(vault.path, f"memory/{name}", "kiwi")
    assert [entry.path for entry in vault.entries()] == ["memory/keep.private.md"]
    assert cli_json("commit")["paths"] == [".vaultignore", "memory/keep.private.md"]
    assert problems() == []


def test_a_write_that_search_would_never_see_is_refused(vault):
    write(vault.path, ".vaultignore", "user/\n")
    with pytest.raises(VaultError, match="vaultignore"):
        vault.add("kiwi", target="user")


def test_hand_edits_are_committed_first_under_the_owners_name(vault):
    first = vault.add("kiwi").entry
    write(vault.path, first.path, "---\nid: k\n---\nkiwi, by hand")
    vault.add("lime")
    log = git(vault.path, "log", "-2", "--format=%an|%s").splitlines()
    assert log == ["python|Add memory: lime", f"owner|Hand edit: edit {first.path}"]


def test_reading_changes_nothing(vault):
    file = write(vault.path, "memory/a.md", "kiwi\r\n")
    vault.search("kiwi")
    cli("status")
    assert (file.read_bytes(), subjects(vault.path)) == (b"kiwi\r\n", ["Create the vault"])


def test_a_tool_edit_keeps_the_owners_front_matter(vault):
    front = "---\n# reviewed\nid: a\ncreated: 5 May 2020\nowner: sam\nversion: 1.10\ncountry: no\n"
    file = write(vault.path, "memory/a.md", f"{front}---\nOld text\n")
    vault.replace("a", "see ticket #41")
    assert file.read_text().startswith(front + "updated: ")
    assert vault.get("a").text == "see ticket #41"


def test_a_file_without_front_matter_keeps_its_id_through_an_edit(vault):
    write(vault.path, "memory/a.md", "kiwi")
    [before] = vault.entries()
    vault.replace(before.id, "lime")
    (vault.path / "memory/a.md").rename(vault.path / "user/b.md")
    assert (vault.get(before.id).text, vault.get(before.id).created) == ("lime", before.created)


def test_a_copy_is_served_too_and_named_by_path(vault):
    entry = vault.add("kiwi").entry
    shutil.copy(vault.path / entry.path, vault.path / "user/copy.md")
    assert texts(vault, "kiwi") == ["kiwi", "kiwi"]
    assert vault.call("memory_remove", {"id": entry.id})["matches"] == [entry.path, "user/copy.md"]
    assert problems() == [("user/copy.md", 1, "shared-id")]
    vault.remove("user/copy.md")
    assert vault.get(entry.id) == entry


def test_a_half_edited_file_is_left_alone_and_named(vault):
    text = "kiwi\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n"
    broken = write(vault.path, "memory/wip.md", text)
    vault.add("lime")
    assert problems() == [("memory/wip.md", 2, "conflict-markers")]
    assert broken.read_text() == text
    assert (texts(vault, "kiwi"), git(vault.path, "status", "--porcelain")) == ([], "?? memory/wip.md")


def test_a_truncated_file_is_reported_and_can_be_restored(vault):
    file = vault.path / vault.add("kiwi").entry.path
    before = file.read_bytes()
    file.write_bytes(b"")
    written = vault.add("lime")
    assert "doctor --restore" in cli("status").stdout
    assert git(vault.path, "show", f"HEAD:{written.entry.path}").endswith("lime")
    assert not cli_json("doctor")["success"]
    assert cli_json("doctor", "--restore")["success"]
    assert (file.read_bytes(), texts(vault, "kiwi")) == (before, ["kiwi"])


def test_what_cannot_be_served_is_named(vault, tmp_path):
    outside = write(tmp_path, "outside/private.md", "kiwi")
    (vault.path / "memory/file.md").symlink_to(outside)
    (vault.path / "memory/folder").symlink_to(outside.parent)
    os.mkfifo(vault.path / "memory/pipe.md")
    write(vault.path, "memory/huge.md", "kiwi " * 300_000)
    write(vault.path, "memory/merge.md", "kiwi\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n")
    write(vault.path, "memory/note.txt", "kiwi")
    write(vault.path, os.fsdecode(b"memory/\xe9.md"), "kiwi")
    assert vault.add("lime").commit
    assert texts(vault, "kiwi") == []
    rules = "link link unreadable conflict-markers not-markdown name"
    assert [rule for _, _, rule in problems()] == rules.split()


def test_writes_never_follow_a_link_out_of_the_vault(vault, tmp_path):
    (tmp_path / "outside").mkdir()
    (vault.path / "user").rmdir()
    (vault.path / "user").symlink_to(tmp_path / "outside")
    with pytest.raises(VaultError, match="links are not followed"):
        vault.add("kiwi", target="user")
    assert list((tmp_path / "outside").iterdir()) == []


def test_the_vault_itself_may_be_a_link(home, tmp_path):
    (tmp_path / "dotfiles").mkdir()
    home.mkdir()
    (home / "vault").symlink_to(tmp_path / "dotfiles")
    Vault.open(home).add("kiwi")
    assert subjects(tmp_path / "dotfiles")[0] == "Add memory: kiwi"


def test_age_survives_cloning_and_reading(vault, tmp_path):
    then = datetime.now(UTC) - timedelta(days=200)
    write(vault.path, "memory/dated.md", f"---\ncreated: {then.isoformat()}\n---\nkiwi")
    write(vault.path, "memory/bare.md", "kiwi too")
    git(vault.path, "add", ".")
    git(vault.path, "commit", "-m", "Old notes", "--date", then.isoformat())
    git(tmp_path, "clone", "-q", str(vault.path), "second/vault")
    clone = Vault.open(tmp_path / "second")
    for _ in range(2):
        assert clone.call("memory_search", {"query": "kiwi"})["output"].count("200 days ago") == 2


PATHS = ["memory/a.md", "memory/x/b.md", "memory/x/y/c.md", "user/d.md", "user/z/e.md"]
steps = st.tuples(
    st.sampled_from(["write", "move", "delete", "move folder", "ignore", "lose state", "search elsewhere"]),
    st.sampled_from(PATHS),
    st.sampled_from(PATHS),
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(steps, min_size=5, max_size=15))
def test_a_long_lived_vault_sees_every_finished_edit(home, vault, history):
    for number, (step, path, other) in enumerate(history):
        with suppress(OSError):
            match step:
                case "write":
                    write(vault.path, path, f"---\ncreated: 2026-01-01\n---\nkiwi {number}")
                case "move":
                    (vault.path / path).rename(vault.path / other)
                case "delete":
                    (vault.path / path).unlink()
                case "move folder":
                    (vault.path / path).parent.rename(vault.path / other.removesuffix(".md"))
                case "ignore":
                    write(vault.path, ".vaultignore", f"/{path}")
                case "lose state":
                    shutil.rmtree(home / "state")
                case "search elsewhere":
                    Vault.open(home).search("kiwi")
        ignored = (vault.path / ".vaultignore").read_text()[1:]
        files = {str(file.relative_to(vault.path)): file for file in vault.path.glob("[mu]*/**/*.md")}
        on_disk = {path: file.read_text().split("\n")[-1] for path, file in files.items() if path != ignored}
        assert {hit.entry.path: hit.entry.text for hit in vault.search("kiwi", limit=999)} == on_disk


def test_a_fault_in_a_note_that_is_served_is_mentioned_by_status_and_when_it_is_changed(vault):
    write(vault.path, "memory/a.md", "---\ncategory: fruit\n---\napple")
    assert vault.add("kiwi").warnings == ()
    assert "warnings" not in vault.call("memory_search", {"query": "kiwi"})
    assert "warnings" not in vault.call("memory_search", {"query": "apple"})
    assert "category must be" in vault.replace("memory/a.md", "apricot").warnings[0]
    assert "category must be" in cli("status").stdout


def test_a_command_in_an_ascii_locale_hides_nothing_from_later_ones(vault):
    file = write(vault.path, "memory/café.md", "apple")
    cli("search", "apple", env={"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"})
    assert [vault.path / hit.entry.path for hit in vault.search("apple")] == [file]
