import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from tests.conversations.hosts import append, claude, claude_fork, hits, pi, pi_fork, pi_message, said
from tests.support import COMMAND, cli, cli_json, holds_anywhere, made_up_token
from vault_memory import Vault
from vault_memory.conversations import archive, privacy
from vault_memory.conversations.database import fts
from vault_memory.conversations.transcripts import reader


@pytest.fixture
def database(home):
    return home / "data" / "sessions.db"


def test_a_growing_conversation_is_followed(vault):
    path = pi("live", "quince one")
    assert said(vault, "quince") == ["quince one"]
    line = json.dumps(pi_message("quince two")).encode()
    for piece, expected in ((line[:30], 1), (line[30:], 2), (b"\n", 2)):
        append(path, piece)
        assert len(said(vault, "quince")) == expected
    pi("new", "quince three")
    assert len(said(vault, "quince")) == 3


def test_a_second_run_reads_only_what_is_new(vault):
    path = pi("one", "quince", "pear")
    assert cli_json("sessions", "index")["messages"] == 2
    again = cli_json("sessions", "index")
    assert (again["messages"], again["unchanged"]) == (0, 1)
    append(path, pi_message("medlar"))
    grown = cli_json("sessions", "index")
    assert (grown["messages"], sum(grown["skipped"].values())) == (1, 0)


@pytest.mark.parametrize("text", ["medlar", "medlar, and much more than there was before"])
def test_a_rewritten_file_replaces_its_messages(vault, text):
    pi("one", "quince", "kept")
    assert said(vault, "quince")
    pi("one", text, "kept")
    assert (said(vault, "quince"), said(vault, "medlar"), said(vault, "kept")) == ([], [text], ["kept"])


def test_an_edit_in_the_middle_is_noticed_but_a_touch_changes_nothing(vault):
    path = pi("one", "pear " * 2000, "quince", "plum " * 2000)
    hits(vault, "quince")
    os.utime(path, (1, 1))
    assert cli_json("sessions", "index")["messages"] == 0
    path.write_bytes(path.read_bytes().replace(b"quince", b"medlar"))
    assert (said(vault, "quince"), said(vault, "medlar")) == ([], ["medlar"])


def test_conversations_outlive_their_transcripts(vault):
    deleted, emptied = pi("deleted", "quince one"), pi("emptied", "quince two")
    assert len(hits(vault, "quince")) == 2
    deleted.unlink()
    emptied.write_bytes(b"")
    assert cli_json("sessions", "index")["messages"] == 0
    assert len(hits(vault, "quince")) == 2


def test_copied_and_moved_files_add_nothing(vault):
    path = pi("one", "quince")
    hits(vault, "quince")
    moved = path.rename(path.with_name("moved.jsonl"))
    assert [hit["path"] for hit in hits(vault, "quince")] == [str(moved)]
    shutil.copy(moved, path.with_name("copy.jsonl"))
    assert len(hits(vault, "quince")) == 1


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_forks_add_no_duplicates_in_any_order(vault, order):
    parent = pi("parent", "quince shared", folder="away")
    fork = pi_fork(parent, "fork", "quince forked")
    paths = [parent, fork, pi_fork(fork, "grandchild", "quince again", day="2026-03-10")]
    for place in order:
        cli_json("sessions", "index", paths[place])
    assert sorted((hit["session"], hit["text"]) for hit in hits(vault, "quince")) == [
        ("fork", "quince forked"),
        ("grandchild", "quince again"),
        ("parent", "quince shared"),
    ]


def test_claude_forks_add_no_duplicates_but_repeated_words_are_kept(vault):
    claude_fork(claude("parent", "quince shared"), "fork", "quince forked")
    pi("one", "medlar")
    pi("two", "medlar")
    assert said(vault, "quince") == ["quince forked", "quince shared"]
    assert said(vault, "medlar") == ["medlar", "medlar"]


def test_the_catch_up_is_bounded_and_says_what_remains(vault, monkeypatch):
    monkeypatch.setattr(archive, "CATCH_UP_SECONDS", 0)
    for n in range(3):
        pi(f"s{n}", f"quince {n}")
    first = vault.call("session_search", {"query": "quince"})
    assert first["count"] == 1
    assert "2 more transcripts" in first["warning"]
    assert "vault-memory sessions index" in first["warning"]
    cli_json("sessions", "index")
    assert "warning" not in vault.call("session_search", {"query": "quince"})


def test_a_long_file_is_resumed_where_time_ran_out(vault, monkeypatch):
    monkeypatch.setattr(archive, "CATCH_UP_SECONDS", 0)
    monkeypatch.setattr(reader, "BATCH_MESSAGES", 2)
    pi("long", *(f"quince {n}" for n in range(5)))
    assert [len(hits(vault, "quince")) for _ in range(4)] == [2, 4, 5, 5]


def test_search_goes_on_while_another_process_holds_the_lock(vault, database, monkeypatch):
    path = pi("one", "quince")
    hits(vault, "quince")
    append(path, pi_message("medlar"))
    monkeypatch.setattr(archive, "CATCH_UP_SECONDS", 0.05)
    with closing(sqlite3.connect(database)) as other:
        other.execute("BEGIN IMMEDIATE")
        result = vault.call("session_search", {"query": "quince"})
    assert result["count"] == 1
    assert "Another process" in result["warning"]


def test_processes_index_and_search_at_once_and_one_is_killed(vault, database):
    for n in range(30):
        pi(f"s{n}", *(f"quince {n} {turn}" for turn in range(150)))
    commands = [["index"], ["index"], ["index"], ["search", "quince"]]
    victim, *others = (
        subprocess.Popen([*COMMAND, "sessions", *c], stdout=subprocess.DEVNULL) for c in commands
    )
    while not database.exists() and victim.poll() is None:
        time.sleep(0.01)
    victim.kill()
    victim.wait()
    assert [process.wait() for process in others] == [0, 0, 0]
    with closing(sqlite3.connect(database)) as db:
        counts = [
            db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("messages", "words")
        ]
    assert counts == [4500, 4500]


def test_secrets_are_redacted_before_they_are_stored(vault, home):
    token = made_up_token()
    pi("one", f"deploy with {token} please", "quince " + "x " * 51_190 + token)
    assert "[REDACTED" in hits(vault, "deploy")[0]["text"]
    assert not holds_anywhere(home, token[4:12])
    assert not holds_anywhere(home, token[4:12].lower())


def test_new_rules_rebuild_the_index_from_stored_text(vault, home, monkeypatch):
    path = pi("one", "the quince password is hunter", "noted")
    hits(vault, "quince")
    path.unlink()
    monkeypatch.setattr(fts, "_VERSION", "a later release")
    monkeypatch.setattr(privacy, "redact", lambda text, _: text.replace("hunter", "[REDACTED]"))
    assert said(vault, "quince") == ["the quince password is [REDACTED]"]
    assert hits(vault, "hunter") == []
    assert not holds_anywhere(home, "hunter")


def test_a_corrupt_database_is_set_aside(vault, database):
    pi("one", "quince")
    hits(vault, "quince")
    database.write_bytes(b"not a database" * 500)
    assert said(vault, "quince") == ["quince"]
    (aside,) = database.parent.glob("sessions.db.corrupt-*")
    assert aside.read_bytes() == b"not a database" * 500
    assert str(aside) in cli_json("status")["warnings"][0]


@pytest.mark.parametrize("first_to_look", [("sessions", "search", "quince"), ("doctor",)])
def test_what_can_be_read_is_salvaged(vault, home, database, first_to_look):
    gone = pi("gone", "quince gone")
    pi("here", "quince here")
    hits(vault, "quince")
    gone.unlink()
    with closing(sqlite3.connect(database)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'words_data'").fetchone()
    with database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    cli(*first_to_look)
    assert len(list(database.parent.glob("sessions.db.corrupt-*"))) == 1
    assert said(Vault.open(home), "quince") == ["quince gone", "quince here"]


def test_a_newer_schema_is_not_written_to(vault, database):
    path = pi("one", "quince")
    hits(vault, "quince")
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA user_version = 99")
    before = database.read_bytes()
    append(path, pi_message("medlar"))
    for command in (["index"], ["search", "quince"], ["forget", "one"]):
        assert "newer vault-memory" in cli_json("sessions", *command)["error"]
    assert database.read_bytes() == before


def test_a_fork_keeps_the_messages_that_its_rewritten_parent_lost(vault):
    parent = pi("parent", "quince", "medlar")
    pi_fork(parent, "fork", "pear")
    assert [hit["session"] for hit in hits(vault, "medlar")] == ["parent"]
    pi("parent", "quince")
    assert hits(vault, "medlar")[0]["text"] == "medlar"
    assert [hit["session"] for hit in hits(vault, "quince") if hit["text"] == "quince"] == ["parent"]


def test_a_hook_can_use_the_noise_rules_without_the_store():
    code = (
        "import sys, vault_memory.conversations.transcripts.noise;"
        "print({'sqlite3', 'vault_memory.store'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_creating_the_database_waits_for_another_process(vault, database):
    pi("one", "quince")
    with closing(sqlite3.connect(database, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.3, other.rollback)
        release.start()
        result = vault.call("session_search", {"query": "quince"})
        release.join()
    assert result["count"] == 1
