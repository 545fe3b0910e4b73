"""Prompts that were typed in mid-turn, in the versions of Claude Code that recorded only the queue.

`enqueue` has the text. `dequeue` makes a prompt of it, which gets a record of its own, while `remove` hands
it to the model that is at work. Later versions add an attachment for that, and give a `reason` for `remove`.
"""

from typing import BinaryIO

from vault_memory.conversations.transcripts import jsonl
from vault_memory.conversations.transcripts.jsonl import Record


def may_deliver(record: Record) -> bool:
    return record.get("operation") == "remove" and "reason" not in record


def deliveries(file: BinaryIO) -> dict[int, Record]:
    """Return the attachments that are missing, by the offset at which their `remove` line ends."""
    resume = file.tell()
    file.seek(0)
    waiting: list[object] = []
    removed: dict[int, Record] = {}
    answered = 0
    for record, _, _ in jsonl.lines(file):
        if jsonl.table(record, "attachment").get("type") == "queued_command":
            answered = 0
            break
        if record.get("type") == "assistant":
            answered = file.tell()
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
    return {end: record for end, record in removed.items() if end < answered}
