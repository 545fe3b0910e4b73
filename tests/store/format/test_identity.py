"""Following an entry across edits and moves."""

from hashlib import sha1

import pytest

from vault_memory.store.format import layout
from vault_memory.store.format.identity import Version, follow, is_same_entry
from vault_memory.store.format.layout import path_id

LEVELS = ("certain", "likely", "possible")


def note(entry_id, text="Text"):
    return f"---\nid: {entry_id}\n---\n{text}\n"


def versions(files):
    return [
        Version(path, text.encode(), blob=sha1(text.encode()).hexdigest()) for path, text in files.items()
    ]


@pytest.mark.parametrize(
    ("before", "after", "weakest_needed"),
    [
        ({"a.md": "One"}, {"a.md": "Two"}, "certain"),
        ({"a.md": "One"}, {"user/b.md": "One"}, "certain"),
        ({"a.md": note("x")}, {"user/b.md": note("x", "Edited")}, "certain"),
        ({"a.md": "One"}, {"b.md": note(path_id("a.md"), "Edited")}, "certain"),
        ({"a.png": "One"}, {"A.png": "Two"}, "certain"),
        ({"a.png": "One"}, {"b.png": "One"}, "likely"),
        ({"a.md": "One"}, {"user/a.md": "Two"}, "likely"),
        ({"a.md": note("x")}, {"b.md": "id: x\n---\nHalf edited"}, "possible"),
        ({"a.png": "One"}, {"user/A.png": "Two"}, "possible"),
        ({"a.md": note("x")}, {"a.md": note("y")}, "possible"),
        ({"a.md": note("x")}, {"b.md": note("y")}, None),
    ],
)
def test_each_level_of_confidence_accepts_more_evidence(before, after, weakest_needed):
    accepting = LEVELS[LEVELS.index(weakest_needed) :] if weakest_needed else ()
    for level in LEVELS:
        expected = dict(zip(before, after, strict=True)) if level in accepting else {}
        assert follow(versions(before), versions(after), level) == expected, level


def test_two_files_may_trade_names():
    before, after = versions({"a.md": "One", "b.md": "Two"}), versions({"a.md": "Two", "b.md": "One"})
    assert follow(before, after, "certain") == {"a.md": "b.md", "b.md": "a.md"}


def test_a_tie_is_not_certain_unless_the_name_settles_it():
    before = versions({"a.md": "Same"})
    copies = versions({"user/b.md": "Same", "user/c.md": "Same"})
    assert follow(before, copies, "certain") == {}
    assert follow(before, copies, "likely") == {"a.md": "user/b.md"}
    assert follow(before, [*copies, *versions({"user/a.md": "Same"})], "certain") == {"a.md": "user/a.md"}


def test_a_link_is_not_an_entry():
    assert not Version("a.md", b"b.md", is_link=True).is_entry


def test_an_entry_is_known_by_its_id_or_else_by_its_name():
    plain, moved, renamed = versions({"a.md": "One", "user/a.md": "One", "b.md": "One"})
    assert is_same_entry(plain, moved)
    assert not is_same_entry(plain, renamed)
    # A rewrite writes the derived id into the file, which then keeps it wherever it goes.
    assert is_same_entry(*versions(dict.fromkeys(("a.md", "user/b.md"), note(path_id("a.md")))))
    assert not is_same_entry(*versions({"a.md": note("x"), "user/a.md": note("y")}))


@pytest.mark.parametrize(
    ("path", "project"),
    [
        ("projects/web/memory/a.md", "web"),
        ("projects/web/a.md", "web"),
        ("projects/a.md", None),
        ("a.md", None),
    ],
)
def test_a_file_belongs_to_the_project_whose_folder_holds_it(path, project):
    assert layout.project_of(path) == project
