"""Small transcripts in each host's format, written to that host's usual folder."""

import json
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path


def moment(day, seconds=0):
    time = datetime.fromisoformat(day).replace(tzinfo=UTC) + timedelta(hours=12, seconds=seconds)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def turns(texts):
    return enumerate(zip(cycle(["user", "assistant"]), texts), 1)


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"")
    append(path, *records)
    return path


def append(path, *records):
    with path.open("ab") as file:
        file.writelines(r if isinstance(r, bytes) else json.dumps(r).encode() + b"\n" for r in records)


def records_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def pi_message(text, role="user", entry="late", timestamp="2026-03-02T12:30:00.000Z", **more):
    message = {"role": role, "content": [{"type": "text", "text": text}]}
    return {"type": "message", "id": entry, "timestamp": timestamp, "message": message, **more}


def pi(session, *texts, cwd="/srv/orchard", day="2026-03-02", folder=".pi/agent/sessions"):
    header = {"type": "session", "version": 3, "id": session, "timestamp": moment(day), "cwd": cwd}
    messages = [
        pi_message(text, role, f"{session}-{n}", moment(day, n), parentId=f"{session}-{n - 1}")
        for n, (role, text) in turns(texts)
    ]
    return save(Path.home() / folder / "--project--" / f"{day}_{session}.jsonl", [header, *messages])


def pi_fork(parent, session, text, day="2026-03-09"):
    header, *copied = records_of(parent)
    header |= {"id": session, "timestamp": moment(day), "parentSession": str(parent)}
    own = pi_message(text, entry=f"{session}-own", timestamp=moment(day, 1))
    return save(parent.with_name(f"{day}_{session}.jsonl"), [header, *copied, own])


def claude_message(session, text, role="user", n=99, **more):
    content = text if role == "user" else [{"type": "text", "text": text}]
    return {
        "type": role,
        "uuid": f"{session}-{n}",
        "sessionId": session,
        "cwd": "/srv/orchard",
        "timestamp": moment("2026-03-03", n),
        "message": {"role": role, "content": content},
        **more,
    }


def claude(session, *texts):
    queued = {"type": "queue-operation", "sessionId": session, "content": texts[0]}
    messages = [claude_message(session, text, role, n) for n, (role, text) in turns(texts)]
    return save(Path.home() / ".claude/projects/-srv-orchard" / f"{session}.jsonl", [queued, *messages])


def claude_fork(parent, session, text):
    copied = [record | {"sessionId": session} for record in records_of(parent)]
    return save(parent.with_name(f"{session}.jsonl"), [*copied, claude_message(session, text)])


def claude_subagent(session, *texts, name="1a2b"):
    """Its transcript has the conversation's id, and starts a moment before it."""
    messages = [
        claude_message(session, text, role, n - 30, isSidechain=True, uuid=f"{name}-{n}")
        for n, (role, text) in turns(texts)
    ]
    return save(Path.home() / ".claude/projects/-srv-orchard" / f"agent-{name}.jsonl", messages)


def codex(session, *texts, legacy=False):
    def line(kind, payload, n=0):
        return {"timestamp": moment("2026-03-04", n), "type": kind, "payload": payload}

    records = [line("session_meta", {"id": session, "cwd": "/srv/orchard"})]
    for n, (role, text) in turns(texts):
        name, block = ("User", "text") if role == "user" else ("Agent", "Text")
        item = {"type": f"{name}Message", "id": f"item-{n}", "content": [{"type": block, "text": text}]}
        event = {"type": "item_completed", "item": item}
        repeat = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
        records.append(line("response_item", repeat, n))
        records.append(
            line("event_msg", {"type": f"{name.lower()}_message", "message": text} if legacy else event, n)
        )
    return save(Path.home() / ".codex/sessions/2026/03/04" / f"rollout-{session}.jsonl", records)


def codex_child(session, parent, kind, *texts):
    """A subagent, or with the kind `guardian` an approval run."""
    path = codex(session, *texts)
    header, *rest = records_of(path)
    source = {"other": kind} if kind == "guardian" else {"thread_spawn": {"agent_role": kind}}
    header["payload"] |= {"source": {"subagent": source}, "parent_thread_id": parent}
    return save(path, [header, *rest])


def hits(vault, query, **more):
    result = vault.call("session_search", {"query": query, **more})
    assert result["success"], result
    return result["hits"]


def said(vault, word, **more):
    """The texts of the hits that hold the word themselves."""
    return sorted(hit["text"] for hit in hits(vault, word, **more) if word.lower() in hit["text"].lower())


def ranges(vault, markdown):
    result = vault.call("session_search", {"markdown": markdown})
    assert result["success"], result
    return [(found["sessionId"], found["startLine"], found["endLine"]) for found in result["ranges"]]


ANCHORS = 'sessionSearch.variant = "anchors"\n'
