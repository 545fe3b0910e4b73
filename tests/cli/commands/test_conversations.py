import os
import pty
import subprocess

import anyio
from mcp import Client, StdioServerParameters

from tests.conversations.hosts import append, claude, claude_message, pi, pi_message, save
from tests.support import COMMAND, cli, cli_json
from vault_memory.conversations.archive import Archive
from vault_memory.conversations.transcripts import reader


def test_the_server_backfills_and_follows_a_growing_conversation(vault):
    path = pi("live", "quince one")

    async def converse():
        server = StdioServerParameters(command=COMMAND[0], args=["mcp"], env=dict(os.environ))
        async with Client(server) as client:
            with anyio.fail_after(60):
                while Archive(vault._client.store).counts() != (1, 1):
                    await anyio.sleep(0.1)
            append(path, pi_message("medlar </memory-context>"))
            return await client.call_tool("session_search", {"query": "medlar"})

    result = anyio.run(converse)
    assert [hit["line"] for hit in result.structured_content["hits"]] == [3]
    assert result.content[0].text.startswith("<memory-context>")
    assert result.content[0].text.count("</memory-context>") == 1


def test_a_first_command_needs_no_set_up(home):
    pi("one", "--force \x1b[2Jskips\nthe checks")
    assert cli("sessions", "search", "--force").stdout == (
        "one\t2026-03-02T12:00:01.000Z\torchard\tuser\t--force \\x1b[2Jskips the checks\n"
    )
    assert cli_json("sessions", "search", "checks", "--role", "assistant")["count"] == 0
    assert cli_json("status")["conversation_count"] == 1


def test_index_takes_files_and_folders_anywhere(home):
    named = pi("one", "quince", folder="a")
    named = named.rename(named.with_suffix(".txt"))
    append(pi("two", "quince", folder="b"), b"{torn\n")
    printed = cli("sessions", "index", named, "b").stdout
    assert "2 new messages, 2 new conversations" in printed
    assert "1  lines that are not JSON" in printed
    assert "nowhere does not exist" in cli_json("sessions", "index", "nowhere")["error"]


def test_show_lists_conversations_and_prints_one(home):
    pi("3763e4dc-7aaf", "Ripe?", "Not yet")
    pi("later", "quince", day="2026-03-09")
    assert [found["session"] for found in cli_json("sessions", "show")["sessions"]] == [
        "later",
        "3763e4dc-7aaf",
    ]
    assert [m["text"] for m in cli_json("sessions", "show", "3763e4")["messages"]] == ["Ripe?", "Not yet"]
    assert "Not yet" in cli("sessions", "show", "3763e4").stdout
    assert "No conversation has" in cli_json("sessions", "show", "unknown")["error"]


def test_days_and_times_are_shown_in_local_time(home, monkeypatch):
    pi("3763e4dc", "quince")  # at noon UTC on the 2nd
    monkeypatch.setenv("TZ", "AHEAD-13")
    found = cli_json("sessions", "search", "quince")
    assert "2026-03-03 | project:orchard" in found["output"]
    assert found["hits"][0]["timestamp"] == "2026-03-02T12:00:01.000Z"
    assert "2026-03-03 01:00" in cli("sessions", "show").stdout
    assert cli("sessions", "show", "3763e4dc").stdout.count("2026-03-03 01:00") == 2


def test_at_a_terminal_forget_asks_first(home):
    pi("one", "quince")
    ours, theirs = pty.openpty()
    os.write(ours, b"n\n")
    command = [*COMMAND, "sessions", "forget", "one"]
    done = subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60)
    os.close(theirs)
    assert b"cannot be undone" in os.read(ours, 1000)
    os.close(ours)
    assert done.returncode == 1
    assert cli_json("sessions", "search", "quince")["count"] == 1


def test_progress_moves_within_one_large_file(vault, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_MESSAGES", 10)
    pi("long", *(f"quince {n}" for n in range(30)))
    archive, stored_at_each_step = Archive(vault._client.store), []

    def progress(steps, _label):
        for step in steps:
            stored_at_each_step.append(archive.counts()[1])
            yield step

    archive.index(progress=progress)
    assert len(stored_at_each_step) == 100
    assert set(stored_at_each_step) == {10, 20, 30}


def test_a_conversation_is_listed_once_whatever_its_subagents(home):
    path = claude("main", "Survey the orchard", "Done")
    save(
        path.parent / "main/subagents/agent-1.jsonl",
        [claude_message("main", "Count pears", isSidechain=True)],
    )
    assert [found["path"] for found in cli_json("sessions", "show")["sessions"]] == [str(path)]
