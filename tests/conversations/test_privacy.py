import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.conversations.hosts import (
    ANCHORS,
    append,
    claude,
    claude_fork,
    hits,
    pi,
    pi_fork,
    pi_message,
    ranges,
    said,
)
from tests.support import cli_json, configure, holds_anywhere

CHOICES = [("acme-talk",), ("--project", "ACME"), ("--folder", "/srv/clients/")]


@pytest.fixture
def private(vault):
    pi("kept", "quince in public", cwd="/srv/clients-of-mine")
    return pi("acme-talk", "quince zanzibar", "zanzibar " * 3000, cwd="/srv/clients/acme")


@pytest.mark.parametrize("choice", CHOICES)
def test_forgetting_leaves_no_trace(vault, home, private, choice):
    assert said(vault, "zanzibar")
    # An idle connection keeps SQLite from deleting its log by itself.
    with closing(sqlite3.connect(home / "data" / "sessions.db")) as other:
        other.execute("SELECT count(*) FROM messages").fetchall()
        append(private, pi_message("more zanzibar"))
        hits(vault, "zanzibar")
        assert cli_json("sessions", "forget", *choice) == {
            "success": True,
            "conversations": 1,
            "messages": 3,
            "warnings": [],
        }
        assert cli_json("sessions", "index")["skipped"]["forgotten_files"] == 1
        assert not any(holds_anywhere(home, trace) for trace in ("anzibar", "acme"))
    assert said(vault, "quince") == ["quince in public"]
    assert private.exists()


@pytest.mark.parametrize("choice", CHOICES)
def test_what_is_forgotten_stays_forgotten(vault, home, private, choice):
    cli_json("sessions", "forget", *choice)  # before it was ever indexed
    append(private, pi_message("zanzibar again"))
    shutil.copy(private, private.with_name("copy.jsonl"))
    (home / "data" / "sessions.db").write_bytes(b"corrupt" * 1000)
    assert said(vault, "zanzibar") == []
    configure(home, ANCHORS)
    assert ranges(vault, "any:\n- quince") == [("kept", 2, 2)]


def test_a_restored_database_forgets_again(vault, home, private):
    database = home / "data" / "sessions.db"
    hits(vault, "quince")
    backup = database.read_bytes()
    cli_json("sessions", "forget", "acme-talk")
    database.write_bytes(backup)
    assert said(vault, "zanzibar") == []
    assert not holds_anywhere(home, "zanzibar")


@pytest.mark.parametrize(("begin", "fork"), [(pi, pi_fork), (claude, claude_fork)])
def test_forks_do_not_bring_it_back(vault, home, begin, fork):
    parent = begin("parent", "quince zanzibar", "noted")
    fork(parent, "earlier", "quince one")
    hits(vault, "quince")
    cli_json("sessions", "forget", "parent")
    fork(parent, "later", "quince two")
    assert said(vault, "quince") == ["quince one", "quince two"]
    assert not holds_anywhere(home, "zanzibar")
    configure(home, ANCHORS)
    assert ranges(vault, "any:\n- zanzibar") == []
    assert len(ranges(vault, "any:\n- quince")) == 2


def test_forgetting_a_pi_fork_spares_its_parent(vault):
    pi_fork(pi("parent", "quince shared"), "fork", "quince forked")
    hits(vault, "quince")
    cli_json("sessions", "forget", "fork")
    assert said(vault, "quince") == ["quince shared"]


def test_a_forgotten_project_can_have_new_conversations(vault, private):
    cli_json("sessions", "forget", "--project", "acme")
    cli_json(
        "sessions", "index", pi("old", "medlar old", cwd="/srv/clients/acme", day="2020-01-01", folder="away")
    )
    pi("new", "medlar new", cwd="/srv/clients/acme", day="2999-01-01")
    assert said(vault, "medlar") == ["medlar new"]


def test_forget_names_the_copy_that_it_cannot_clean(vault, home, private):
    hits(vault, "quince")
    with (home / "data" / "sessions.db").open("r+b") as file:
        file.write(b"damage")
    assert "sessions.db.corrupt-" in cli_json("sessions", "forget", "acme-talk")["warnings"][0]


def test_forget_refuses_what_is_unclear(vault, private):
    pi("acme-talk-2", "quince")
    hits(vault, "quince")
    assert cli_json("sessions", "forget", "acme-t")["matches"] == ["acme-talk", "acme-talk-2"]
    assert "No conversation" in cli_json("sessions", "forget", "k")["error"]
    assert "Give one of" in cli_json("sessions", "forget")["error"]
    assert len(said(vault, "quince")) == 3


@pytest.mark.parametrize("entry", ["Acme", "/srv/clients", "/srv/clients/acme/", "/srv/clients/**"])
def test_excluded_conversations_are_never_stored(vault, home, private, entry):
    configure(home, f'sessionSearch.exclude = ["{entry}"]\n')
    assert said(vault, "quince") == ["quince in public"]
    assert not holds_anywhere(home, "zanzibar")
    configure(home, f'{ANCHORS}sessionSearch.exclude = ["{entry}"]\n')
    assert ranges(vault, "any:\n- quince") == [("kept", 2, 2)]
    configure(home, "")
    assert len(said(vault, "quince")) == 2


def test_an_exclusion_hides_what_was_indexed_before(vault, home, private):
    assert said(vault, "zanzibar")
    configure(home, 'sessionSearch.exclude = ["acme"]\n')
    append(private, pi_message("medlar"))
    assert hits(vault, "zanzibar medlar") == []
    assert not cli_json("sessions", "show", "acme-talk")["success"]
    configure(home, "")
    assert said(vault, "medlar") == ["medlar"]


def test_unreadable_settings_index_nothing_and_reveal_nothing(vault, home, private):
    hits(vault, "quince")
    configure(home, 'sessionSearch.exclude = ["acme"]\n')
    hits(vault, "quince")
    configure(home, 'sessionSearch.exclude = ["acme"')
    pi("new", "quince new")
    result = vault.call("session_search", {"query": "quince"})
    assert [hit["session"] for hit in result["hits"]] == ["kept"]
    assert "config.toml" in result["warning"]
    assert "config.toml" in cli_json("sessions", "index")["error"]
