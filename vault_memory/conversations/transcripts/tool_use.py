"""The tool calls and tool output in a transcript, which its readers leave out."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vault_memory.conversations.transcripts import jsonl
from vault_memory.conversations.transcripts.jsonl import Record, string, table

_CALLS = ("toolCall", "tool_use", "function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("toolResult", "bashExecution", "tool_result", "function_call_output", "custom_tool_call_output")
_COUNTED_BYTES = 2 << 20  # keeps a hook quick when a long conversation is resumed


def calls(transcript: Path, offset: int) -> tuple[int, int]:
    """Count the calls past `offset`, and give the offset to go on from."""
    count = 0
    with suppress(OSError), transcript.open("rb") as file:
        size = transcript.stat().st_size
        offset = file.seek(max(min(offset, size), size - _COUNTED_BYTES))
        for line in jsonl.lines(file):
            if line.complete:
                count += sum(string(part, "type") in _CALLS for part in _parts(line.record))
                offset = file.tell()
    return count, offset


def outputs(transcript: str) -> Iterator[str]:
    with suppress(OSError), jsonl.opened(transcript) as file:
        for line in jsonl.lines(file):
            for part in _parts(line.record):
                if (string(part, "type") or string(part, "role")) in _OUTPUTS:
                    yield from _texts(part.get("content") or part.get("output"))


def _parts(record: Record) -> list[Record]:
    """A record's message and that message's blocks, in any host's format."""
    if record.get("type") == "response_item":
        return [table(record, "payload")]
    if record.get("type") not in ("message", "user", "assistant"):
        return []
    message = table(record, "message")
    return [message, *_blocks(message.get("content"))]


def _texts(content: object) -> list[str]:
    return [content] if isinstance(content, str) else [string(block, "text") for block in _blocks(content)]


def _blocks(content: object) -> list[Record]:
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
