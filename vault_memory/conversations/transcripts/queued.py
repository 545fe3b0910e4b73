"""Prompts that were typed in mid-turn, in the versions of Claude Code that recorded only the queue.

`enqueue` has the text. `dequeue` makes a prompt of it, which gets a record of its own, while `remove` hands
it to the model that is at work. Later versions add an attachment for that, and give a `reason` for `remove`.
"""

from typing import BinaryIO

from vault_memory.conversations.transcripts import formats, jsonl
from vault_memory.conversations.transcripts.jsonl import Line, Record


def may_deliver(record: Record) -> bool:
    return record.get("operation") == "remove" and "reason" not in record


def deliveries(file: BinaryIO) -> dict[int, Line]:
    """Return what to read in place of each `remove` line that has no attachment, by the offset of its end.

    Until the conversation goes on, an attachment may still come, so the line counts as unfinished.
    """
    resume = file.tell()
    file.seek(0)
    waiting: list[object] = []
    removed: dict[int, Record] = {}
    went_on = 0
    for record, _, _ in jsonl.lines(file):
        if jsonl.table(record, "attachment").get("type") == "queued_command":
            removed.clear()
            break
        if record.get("type") == "assistant" or (removed and formats.message_in(record)):
            went_on = file.tell()
        elif record.get("operation") == "enqueue":
            waiting.append(record.get("content"))
        elif record.get("operation") == "popAll":  # the user took them back to edit them
            waiting.clear()
        elif record.get("operation") in ("dequeue", "remove"):
            prompt = record.get("content") or next(iter(waiting), None)
            if prompt in waiting:
                waiting.remove(prompt)
            if may_deliver(record):
                removed[file.tell()] = record | {"attachment": {"type": "queued_command", "prompt": prompt}}
    file.seek(resume)
    return {
        end: Line(record if end < went_on else {}, None, end < went_on) for end, record in removed.items()
    }
