"""A database of the first release, whose transcripts are gone, is the only copy of its conversations."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.conversations.hosts import hits
from vault_memory.conversations import archive
from vault_memory.conversations.archive import Archive

DUMP = Path(__file__).parents[1] / "data" / "sessions_first_release.sql"


@pytest.fixture
def database(vault, home):
    path = home / "data" / "sessions.db"
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(DUMP.read_text(encoding="utf-8"))
    return path


def stored(path):
    with closing(sqlite3.connect(path)) as db:
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("conversations", "messages")]


def test_it_is_indexed_anew_and_loses_nothing(vault, database):
    before = stored(database)
    assert [len(rows) for rows in before] == [3, 7]
    queries = ("medlar", "quince", "menyimpan", "🚀", "база")
    found = [hits(vault, query)[0]["session"] for query in queries]
    assert found == ["main", "parent", "parent", "parent", "fork"]
    assert stored(database) == before


def test_a_rebuild_that_runs_out_of_time_says_so_and_resumes(vault, database, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archive, "CATCH_UP_SECONDS", 0)
        assert "being rebuilt" in vault.call("session_search", {"query": "medlar"})["warning"]
        assert len(Archive(vault._client.store).show("fork")[1]) == 3
    assert hits(vault, "medlar")[0]["session"] == "main"
