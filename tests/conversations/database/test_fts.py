"""Rebuilding the index, and sharing it with the first release, loses no message and reveals no secret."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.conversations.hosts import hits, pi, pi_fork, said
from tests.support import holds_anywhere, made_up_token
from vault_memory.api import conversations
from vault_memory.conversations import archive, privacy
from vault_memory.conversations.database import forget, fts

DUMP = Path(__file__).parents[2] / "data" / "sessions_first_release.sql"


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


def test_it_is_reindexed_and_loses_nothing(vault, database):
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
        assert len(conversations.show(vault._client, "fork").messages) == 3
    assert hits(vault, "medlar")[0]["session"] == "main"


def index_settings(path):
    with closing(sqlite3.connect(path)) as db:
        return dict(db.execute("SELECT name, value FROM settings WHERE name IN ('index', 'index made')"))


def test_the_first_release_keeps_its_version_setting_so_it_does_not_rebuild(vault, database):
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("INSERT OR REPLACE INTO settings VALUES ('index', 'its own version')")
    assert hits(vault, "medlar")
    settings = index_settings(database)
    assert settings["index"] == "its own version"
    assert hits(vault, "quince")
    assert index_settings(database) == settings


def test_what_the_first_release_writes_later_is_redacted_and_indexed_again(vault, database):
    assert hits(vault, "medlar")
    settings, token = index_settings(database), "ghp_" + "k7Qm2Xv9Lp4Rt8Zc" * 2 + "w3Hn"
    with closing(sqlite3.connect(database)) as db, db:  # as its indexer does
        (number,) = db.execute("SELECT max(id) + 1 FROM messages").fetchone()
        row = (number, "2026-03-05T12:00:00.000Z", f"Damsons are ripening, and the key is {token}")
        db.execute("INSERT INTO messages VALUES (?, 1, 'late', 0, 9, 'user', ?, ?)", row)
        sql = "INSERT INTO words (rowid, terms, asked, label) VALUES (?, ?, '', '')"
        db.execute(sql, (number, f" damson {token[4:].lower()} "))
    (hit,) = hits(vault, "ripen")
    assert token not in hit["text"]
    assert index_settings(database) == settings
    with closing(sqlite3.connect(database)) as db:
        blocks = b"".join(block for (block,) in db.execute("SELECT block FROM words_data"))
    assert token[6:].lower().encode() not in blocks


@pytest.fixture
def older_rules(monkeypatch):
    """Return a context in which messages are stored by a release whose scanner finds nothing."""

    @contextmanager
    def patched():
        with monkeypatch.context() as patch:
            patch.setattr(fts, "_VERSION", "older rules")
            patch.setattr(privacy, "redact", lambda text, _: text)
            yield

    return patched


def test_an_outdated_message_is_still_redacted_after_it_becomes_a_copy(vault, home, older_rules):
    token = made_up_token()
    parent = pi("parent", "pear", f"the key is {token}", folder="away")
    with older_rules():
        conversations.index(vault._client, [pi_fork(parent, "fork", "quince")])
    conversations.index(vault._client, [parent])
    assert token not in str(hits(vault, "quince"))
    assert not holds_anywhere(home, token[4:])


def test_an_outdated_message_is_still_redacted_after_a_purge_changed_it(vault, home, older_rules):
    token = made_up_token()
    pi("one", f"quince zanzibar {token}")
    with older_rules():
        hits(vault, "quince")
    archive.Archive(vault._client.store).redact(lambda text: text.replace("zanzibar", "x"))
    assert not holds_anywhere(home, "zanzibar")
    (text,) = said(vault, "quince")
    assert token not in text


def test_a_purge_does_not_bring_back_what_is_forgotten_meanwhile(vault, home, monkeypatch):
    pi("kept", "pear")
    pi("private", "quince zanzibar")
    hits(vault, "quince")
    find = forget.redactions

    def find_then_forget(db, clean):
        found = find(db, clean)
        conversations.forget(vault._client, session="private")
        return found

    monkeypatch.setattr(forget, "redactions", find_then_forget)
    archive.Archive(vault._client.store).redact(lambda text: text.replace("quince", "x"))
    assert not holds_anywhere(home, "zanzibar")
