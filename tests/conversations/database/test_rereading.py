"""What older reading rules stored is corrected where its transcript exists, and kept where it does not."""

import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from tests.conversations.hosts import (
    append,
    claude,
    claude_fork,
    claude_subagent,
    codex,
    codex_child,
    hits,
    pi,
    pi_fork,
    pi_message,
    records_of,
    said,
    save,
)
from tests.support import cli_json, configure, holds_anywhere
from vault_memory.api import conversations
from vault_memory.conversations import archive
from vault_memory.conversations.database import rebuild, writer
from vault_memory.conversations.transcripts import reader


@pytest.fixture
def older_rules(vault, monkeypatch):
    """Return a context at whose end the transcripts are indexed by rules that are wrong in every way.

    They miss messages with "lost", add "zanzibar" to those with "wrapped", and know no subagent or privacy.
    """
    batches, opening = reader.batches, reader.opening

    def misread(turn):
        text = turn.message.text.replace("wrapped", "wrapped zanzibar").replace("private>", "private >")
        return turn._replace(message=replace(turn.message, text=text))

    def older_batches(file, cursor, *_):
        for batch in batches(file, cursor):
            yield replace(batch, turns=[misread(t) for t in batch.turns if "lost" not in t.message.text])

    def older_opening(file, path):
        found = opening(file, path)
        return found and reader.Opening(replace(found.header, kind="conversation", parent=""), False)

    @contextmanager
    def patched(*paths):
        with monkeypatch.context() as patch:
            patch.setattr(reader, "RULES_VERSION", 0)
            patch.setattr(reader, "batches", older_batches)
            patch.setattr(reader, "opening", older_opening)
            yield
            conversations.index(vault._client, paths)

    return patched


def shown(vault, session):
    return [message.text for message in conversations.show(vault._client, session).messages]


TEXTS = ["quince first", "noted", "quince lost", "noted again", "quince wrapped", "done"]


@pytest.mark.parametrize("folder", [".pi/agent/sessions", "elsewhere"])
def test_a_search_corrects_what_was_stored(vault, home, older_rules, folder):
    with older_rules(pi("one", *TEXTS, folder=folder)):
        pass
    assert holds_anywhere(home, "zanzibar")
    assert said(vault, "quince") == ["quince first", "quince lost", "quince wrapped"]
    assert shown(vault, "one") == TEXTS
    assert not holds_anywhere(home, "zanzibar")


def test_each_search_corrects_a_little_and_says_what_remains(vault, older_rules, monkeypatch):
    with older_rules():
        for n in range(3):
            pi(f"s{n}", f"quince {n}", "noted", f"quince lost {n}")
    monkeypatch.setattr(archive, "CATCH_UP_SECONDS", 0)
    results = [vault.call("session_search", {"query": "quince", "role": "user"}) for _ in range(3)]
    assert [result["count"] for result in results] == [4, 5, 6]
    assert "2 transcripts to go" in results[0]["warning"]
    assert "warning" not in results[2]


@pytest.mark.parametrize("fate", ["deleted", "emptied", "shortened", "overwritten", "unreadable"])
def test_nothing_is_lost_with_a_transcript(vault, older_rules, monkeypatch, fate):
    with older_rules():
        path = pi("one", "quince one", "noted", "quince two")
    match fate:
        case "deleted":
            path.unlink()
        case "unreadable":
            path.unlink()
            path.symlink_to(path)
        case _:
            save(path, {"emptied": [], "shortened": records_of(path)[:2], "overwritten": [b"x" * 999]}[fate])
    for version in (reader.RULES_VERSION, reader.RULES_VERSION + 1):
        monkeypatch.setattr(reader, "RULES_VERSION", version)
        assert said(vault, "quince") == ["quince one", "quince two"]
        assert shown(vault, "one") == ["quince one", "noted", "quince two"]


def test_an_interrupted_correction_changes_nothing(vault, home, older_rules, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_MESSAGES", 2)
    with older_rules():
        path = pi("one", *TEXTS)
    append_some = writer.append

    def append_then_stop(*arguments):
        append_some(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(writer, "append", append_then_stop)
        with pytest.raises(KeyboardInterrupt):
            conversations.index(vault._client)
    away = path.rename(path.with_suffix(".away"))
    assert len(shown(vault, "one")) == 5
    away.rename(path)
    assert conversations.index(vault._client).messages == 1
    assert shown(vault, "one") == TEXTS


def test_a_transcript_that_moved_meanwhile_is_followed(vault, home, older_rules):
    with older_rules():
        path = pi("one", *TEXTS)
    path.rename(path.with_name("moved.jsonl"))
    assert said(vault, "quince") == ["quince first", "quince lost", "quince wrapped"]
    assert not holds_anywhere(home, "zanzibar")


@pytest.mark.parametrize(("begin", "fork"), [(pi, pi_fork), (claude, claude_fork)])
@pytest.mark.parametrize("gone", [None, 0, 1])
def test_what_forks_share_is_found_once(vault, home, older_rules, begin, fork, gone):
    with older_rules():
        paths = [parent := begin("parent", *TEXTS), fork(parent, "fork", "quince own")]
    if gone is not None:
        paths[gone].unlink()
    assert said(vault, "quince") == ["quince first", "quince lost", "quince own", "quince wrapped"]
    assert not holds_anywhere(home, "zanzibar")


@pytest.mark.parametrize(("texts", "gone"), [(TEXTS, True), ([*TEXTS, "quince lost at the end"], False)])
def test_a_fork_revives_nothing_that_was_forgotten(vault, older_rules, texts, gone):
    with older_rules():
        parent = claude("parent", *texts)
        claude_fork(parent, "earlier", "quince one")
        conversations.forget(vault._client, session="parent")
    claude_fork(parent, "later", "quince two")
    if gone:
        parent.unlink()
    assert said(vault, "quince") == ["quince one", "quince two"]


def test_a_purged_secret_is_not_revived(vault, home, older_rules, monkeypatch):
    vault.add("The shed opens with marzipan-otter-88")
    pi("one", "quince marzipan-otter-88", "noted")
    assert cli_json("purge", "--secret", "--yes", stdin="marzipan-otter-88")["success"]
    monkeypatch.setattr(reader, "RULES_VERSION", reader.RULES_VERSION + 1)
    assert said(vault, "quince") == ["quince REDACTED"]
    assert not holds_anywhere(home, "marzipan")


def test_an_excluded_conversation_is_corrected_once_it_is_let_in(vault, home, older_rules):
    with older_rules():
        pi("one", *TEXTS)
    configure(home, 'sessionSearch.exclude = ["orchard"]\n')
    assert hits(vault, "quince") == []
    configure(home, "")
    assert shown(vault, "one") == TEXTS


def test_private_text_is_erased_without_its_transcript(vault, home, monkeypatch):
    path = pi("one", "quince", "noted", "pear", "ripe", "plum", "ripe too")
    hits(vault, "quince")
    path.unlink()
    with closing(sqlite3.connect(home / "data/sessions.db")) as db, db:  # as the first release stored them
        changes = {"pear": "pear <private>zanzibar</private>", "plum": "Don't remember this: I owe Zanzibar"}
        db.executemany("UPDATE messages SET text = ? WHERE text = ?", [row[::-1] for row in changes.items()])
    with monkeypatch.context() as patch:
        patch.setattr(rebuild, "some", lambda *_: False)
        assert shown(vault, "one") == ["quince", "noted", "pear"]
    assert shown(vault, "one") == ["quince", "noted", "pear"]
    assert not holds_anywhere(home, "anzibar")


def test_subagents_and_approval_runs_that_passed_for_conversations(vault, older_rules):
    with older_rules():
        claude("main", "quince please", "done")
        claude_subagent("main", "find the medlar", "one medlar", name="here")
        gone = claude_subagent("main", "find the pear", "one pear", name="gone")
        codex_child("check", "thread", "guardian", "judge the zanzibar", "allow")
    gone.unlink()
    assert hits(vault, "medlar pear zanzibar", role="user") == []
    assert len(said(vault, "medlar") + said(vault, "pear")) == 4
    assert hits(vault, "zanzibar") == []
    assert shown(vault, "main") == ["quince please", "done"]


def test_forgetting_takes_along_the_runs_that_older_rules_stored(vault, home, older_rules):
    with older_rules(codex("thread", "quince"), codex_child("check", "thread", "guardian", "zanzibar")):
        pass
    assert cli_json("sessions", "forget", "thread")["conversations"] == 1
    assert not holds_anywhere(home, "zanzibar")


def test_only_what_the_first_release_adds_is_read_again(vault, home, older_rules, monkeypatch):
    path = pi("one", "quince first", "noted")
    hits(vault, "quince")
    with closing(sqlite3.connect(home / "data/sessions.db")) as db:
        ours = db.execute("SELECT * FROM readings").fetchone()
        append(path, pi_message("quince wrapped"), pi_message("quince lost", entry="last"))
        with older_rules():
            pass
        with db:  # the first release leaves this table alone
            db.execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?)", ours)
    starts, batches = [], reader.batches
    monkeypatch.setattr(
        reader, "batches", lambda f, at, *more: starts.append(at.line) or batches(f, at, *more)
    )
    assert shown(vault, "one") == ["quince first", "noted", "quince wrapped", "quince lost"]
    assert starts == [3]
