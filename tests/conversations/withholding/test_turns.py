"""What reaches the index, anchors, a review and the vault from a conversation with something private."""

from pathlib import Path

import pytest

from tests.conversations.hosts import (
    ANCHORS,
    append,
    claude,
    claude_message,
    claude_subagent,
    codex,
    pi,
    ranges,
    said,
    save,
)
from tests.support import configure, holds_anywhere
from vault_memory.api import tools
from vault_memory.api.client import Caller, Client
from vault_memory.base.paths import Home
from vault_memory.conversations.archive import Archive
from vault_memory.conversations.import_indexed import IndexedConversation, import_conversations
from vault_memory.conversations.transcripts import reader, steps
from vault_memory.conversations.transcripts.formats import Header, Message
from vault_memory.conversations.withholding.turns import kept
from vault_memory.store import Store

TAGGED = "Draft a leave note. <private>I am interviewing at Halvard Shipping</private>"


def conversation(*texts):
    return kept([("assistant" if n % 2 else "user", text) for n, text in enumerate(texts)])


def test_a_request_reaches_as_far_as_it_points():
    assert conversation("a", "b", "Off the record, I earn 91k", "c", "d") == ["a", "b", None, None, "d"]
    assert conversation("a", "b", "I earn 91k", "c", "Don't remember that", "d") == ["a", "b", *[None] * 4]
    assert conversation("a", "b", "Don't save my next message", "c", "91k", "d", "e")[1:] == [
        "b",
        *[None] * 4,
        "e",
    ]
    assert conversation("a", "Don't remember that", "b") == ["a", "Don't remember that", "b"]
    assert conversation("a", "b", "Don't save this chat", "c", "d", "e") == [None] * 6


def test_an_answer_to_a_dialog_does_not_end_a_private_turn(vault):
    def answer(n, text):
        block = {"type": "tool_result", "tool_use_id": f"t{n}", "content": "Answered"}
        message, result = {"role": "user", "content": [block]}, {"answers": {"Which?": text}}
        return claude_message("one", "", n=n, message=message, toolUseResult=result)

    def reply(n, text):
        return claude_message("one", text, "assistant", n)

    path = claude("one", "Off the record, I am ill", "Which doctor?")
    append(path, answer(3, "An oncologist, for the note"), reply(4, "A note on your cancer"))
    append(
        path, claude_message("one", "Go on", n=5), answer(6, "A short note"), reply(7, "The note is short")
    )
    append(path, answer(8, "Note my sick pay, but don't remember that"), reply(9, "The note has your wage"))
    assert said(vault, "note") == ["A short note", "The note is short"]


def test_later_replies_lose_what_repeats_it_until_the_user_says_it_openly():
    later = ["Go on", "Done. Good luck at HALVARD!\nBye.", "Halvard builds ships", "Halvard does."]
    assert conversation(TAGGED, "A new job?", *later)[1:] == [None, "Go on", "Done. Bye.", *later[2:]]
    assert (
        conversation("<private>我在办离婚</private>", "好", "继续", "改好了。离婚的事别担心。")[-1]
        == "改好了。"
    )


@pytest.mark.parametrize("host", [claude, codex, pi])
def test_neither_kind_of_search_finds_it(vault, home, host):
    host("one", TAGGED, "A note for your new job", "Shorten the note", "Short note. Greet Halvard.")
    assert said(vault, "note") == ["Draft a leave note.", "Short note.", "Shorten the note"]
    assert not holds_anywhere(home, "Halvard")
    configure(home, ANCHORS)
    assert ranges(vault, "any:\n- halvard\n- leave\n- job\n- greet") == []
    assert ranges(vault, "all:\n- shorten")


def test_a_message_that_is_indexed_already_is_taken_back(vault, home):
    path = claude("one", "Plant the quince", "Planted", "I was in zanzibar", "Zanzibar, how nice")
    assert said(vault, "zanzibar")
    append(path, claude_message("one", "Forget what I just said", n=5))
    assert said(vault, "zanzibar") == []
    append(path, claude_message("one", "Forgotten: zanzibar", "assistant", n=6))
    assert said(vault, "zanzibar") == []
    assert said(vault, "quince")
    assert not holds_anywhere(home, "zanzibar")


def test_an_imported_conversation_is_withheld_alike(vault, home):
    texts = [("user", TAGGED), ("assistant", "A note on Halvard"), ("user", "Off the record: note my salary")]
    messages = [
        Message(role, text, "2026-03-02T12:00:00.000Z", str(n)) for n, (role, text) in enumerate(texts)
    ]
    header = Header("pi", "old", "/srv/orchard", "2026-03-02T12:00:00.000Z", forked=False)
    import_conversations(
        Archive(Store(Home(home))), [IndexedConversation(header, messages, None)], dry_run=False
    )
    assert said(vault, "note") == ["Draft a leave note."]


def test_a_subagent_of_a_private_turn_is_withheld(vault):
    early = {"timestamp": "2026-03-03T11:00:00.000Z"}
    for session, prompt in (("one", TAGGED), ("two", "Draft a note")):
        save(claude(session, "-"), [claude_message(session, prompt, **early)])
        claude_subagent(session, f"Find employer {session}", name=session)
    assert said(vault, "employer") == ["Find employer two"]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_subagent_is_taken_back_with_its_turn(vault, home, is_indexed):
    path = save(claude("one", "-"), [claude_message("one", "I applied to Halvard", n=-60)])
    claude("other", "Hello")
    claude_subagent("one", "Look up Halvard", "Halvard builds ships")
    if is_indexed:
        assert len(said(vault, "Halvard")) == 3
    append(path, claude_message("one", "Forget what I just said"))
    assert said(vault, "Halvard") == []
    assert not holds_anywhere(home, "Halvard")


def test_a_review_gets_no_span_across_blocks_and_no_tool_run_that_repeats_it():
    def record(role, n, *blocks):
        return claude_message("one", "", role, n, message={"role": role, "content": list(blocks)})

    def run(n, command):
        call = {"type": "tool_use", "id": f"t{n}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": f"t{n}", "content": "failed"}
        return record("assistant", n, call), record("user", n + 1, result)

    path = claude("one", "Hello")
    texts = ({"type": "text", "text": text} for text in ("Mail <private>Halvard", "Shipping</private> now"))
    append(path, record("user", 2, *texts), *run(3, "mail boss"), claude_message("one", "Again", n=5))
    append(path, *run(6, "mail Halvard"), *run(8, "make"))
    with path.open("rb") as file:
        found = list(steps.steps(file, reader.opening(file, str(path)).header))
    shown = [step.argument if isinstance(step, steps.ToolRun) else step.message.text for step in found]
    assert shown == ["Hello", "Mail now", "Again", "", "make"]


def test_a_model_cannot_save_it(vault, home):
    def call(name, **arguments):
        caller = Caller(actor="claude-code", cwd=Path.home(), session="one")
        return tools.call(Client.of(Home(home), caller), name, arguments).get("error", "")

    path = claude("one", TAGGED)
    assert "private" in call("memory_add", target="user", content="Has applied to Halvard")
    assert "private" in call("memory_add", target="user", content="Earns <private>91k</private>")
    assert not call("memory_add", target="user", content="Is getting a divorce")
    append(path, claude_message("one", "Stop saving things about my divorce."))
    assert "asked not to" in call("memory_add", target="user", content="Avoid talk of the marriage")
    assert not call("memory_remove", target="user", old_text="divorce")
    assert vault.entries() == []
