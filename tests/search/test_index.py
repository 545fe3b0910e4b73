"""The index stays equal to its records, whatever happens to its files."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.search.index import Checksums, DamagedIndexError, SearchIndex


def files(notes):
    return sorted(notes.directory.glob("*.seg"))


def test_an_empty_index_finds_nothing(stored):
    assert stored.find("anything in March") == []


def test_whoosh_itself_can_open_and_search_the_index(stored):
    from whoosh.index import open_dir
    from whoosh.query import Term

    stored.add("red apple", "green apple", "sour apple", "ripe pear", "hard pear")
    stored.reconcile()
    del stored.records[1]
    stored.reconcile()
    with open_dir(stored.directory).searcher() as searcher:
        assert searcher.doc_count() == 4
        assert {hit["text"] for hit in searcher.search(Term("terms", "appl"))} == {
            "green apple",
            "sour apple",
        }


def test_only_missing_records_are_loaded(stored):
    stored.add("red apple", "green apple")
    stored.reconcile()
    stored.reopen()
    key = stored.add("sour apple")
    assert len(stored.find("apple")) == 3
    assert stored.loaded == [key]


def test_a_removed_record_is_gone_by_every_route(stored):
    stored.add(*(f"filler {number}" for number in range(9)))
    key = stored.add("vitest rocks")
    stored.reconcile()
    del stored.records[key]
    assert [stored.find(query) for query in ("vitest", "vitset", "vite", '"vitest rocks"')] == [[]] * 4


def test_single_writes_leave_few_files(stored):
    for number in range(300):
        stored.add(f"note {number}")
        stored.reconcile()
        assert len(files(stored)) <= 13
    assert len(stored.loaded) == len(stored.find("note", limit=500)) == 300


def test_removals_give_back_their_space(stored):
    stored.add("keep", "forget this", "and that")
    stored.reconcile()
    stored.records = {1: stored.records[1]}
    stored.reconcile()
    assert [b"forget" in path.read_bytes() for path in files(stored)] == [False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-40] + bytes([data[-40] ^ 1]) + data[-39:],
        lambda data: bytes(len(data)),
    ],
)
@pytest.mark.parametrize("pattern", ["*.seg", "*.toc", "checksums"])
@pytest.mark.parametrize("reopened", [False, True])
def test_any_damaged_file_is_noticed_and_rebuilt(stored, damage, pattern, reopened):
    for text in ("red apple", "green apple"):
        stored.add(text)
        stored.reconcile()
    path = min(stored.directory.glob(pattern))
    path.write_bytes(damage(path.read_bytes()))
    os.utime(path, ns=(0, 0))
    stored.loaded = []
    if reopened:
        stored.reopen()
    assert len(stored.find("apple")) == len(stored.loaded) == 2


def test_an_index_from_another_version_is_rebuilt(stored, monkeypatch):
    key = stored.add("red apple")
    stored.reconcile()
    stored.reopen()
    monkeypatch.setattr("vault_memory.search.index.INDEX_FORMAT", 0)
    assert stored.find("apple") == ["red apple"]
    assert stored.loaded == [key]


def test_unreadable_segments_are_reported_and_clearing_repairs_them(stored):
    stored.add("red apple")
    stored.reconcile()
    [path] = files(stored)
    path.write_bytes(b"another format")
    Checksums(stored.directory).save()
    stored.reopen()
    with pytest.raises(DamagedIndexError):
        stored.find("apple")
    stored.index.clear()
    assert files(stored) == []
    assert stored.find("apple") == ["red apple"]


def test_the_folder_may_vanish_under_an_open_index(stored):
    stored.add("red apple")
    stored.reconcile()
    shutil.rmtree(stored.directory)
    assert len(stored.index.search("apple", among=None, limit=5, now=stored.now)) == 1
    assert stored.find("apple") == ["red apple"]
    assert len(files(stored)) == 1


def test_a_commit_killed_before_its_cleanup_duplicates_nothing(stored, tmp_path):
    for number in range(4):
        if number == 3:
            shutil.copytree(stored.directory, tmp_path / "before")
        stored.add(f"note {number}")
        stored.reconcile()
    shutil.copytree(tmp_path / "before", stored.directory, dirs_exist_ok=True)
    stored.reopen()
    assert len(stored.find("note")) == 4
    assert len(files(stored)) == 1


def test_two_users_of_one_folder_share_their_work(stored):
    other = SearchIndex(stored.directory)
    for number in range(10):
        stored.add(f"note {number}")
        other.reconcile(stored.records.keys(), stored.load)
        assert len(stored.find("note")) == number + 1
    assert len(stored.loaded) == 10


def test_an_unwritable_disk_raises_os_error(make_notes, tmp_path):
    (tmp_path / "state").write_text("in the way")
    notes = make_notes(tmp_path / "state" / "index")
    notes.add("red apple")
    with pytest.raises(NotADirectoryError):
        notes.reconcile()


def test_a_file_in_place_of_the_folder_is_replaced(stored):
    stored.directory.write_text("in the way")
    stored.add("red apple")
    assert stored.find("apple") == ["red apple"]


def test_whoosh_is_imported_late_and_quietly(tmp_path):
    script = (
        "import sys, vault_memory.search.index\n"
        "assert 'whoosh' not in sys.modules\n"
        "sys.pycache_prefix = sys.argv[1]\n"
        "import vault_memory.search.storage.whoosh_index"
    )
    done = subprocess.run(
        [sys.executable, "-Walways", "-c", script, tmp_path], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


@given(st.lists(st.sets(st.integers(1, 12)), min_size=1, max_size=8))
def test_history_does_not_change_the_scores(make_notes, states):
    notes = make_notes()
    notes.add(*(f"note on {'apples ' * (number % 3)} and topic{number % 4}" for number in range(12)))
    for keys in states:
        notes.index.reconcile(keys, notes.load)
    fresh = SearchIndex(None)
    fresh.reconcile(states[-1], notes.load)
    asked = {"among": None, "limit": 20, "now": notes.now}
    found, expected = (index.search("apple note topic1", **asked) for index in (notes.index, fresh))
    assert list(found.items()) == list(expected.items())
    assert fresh.search("note", **asked).keys() == states[-1]
