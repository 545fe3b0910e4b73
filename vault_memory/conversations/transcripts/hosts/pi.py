"""The transcripts of Pi and Selesai, which share one format."""

import re

from vault_memory.conversations.transcripts.hosts.host_reader import Header, HostReader, RawMessage
from vault_memory.conversations.transcripts.jsonl import Record, string, table


class PiReader(HostReader):
    host = "pi"
    call_types = ("toolCall", "tool_use")
    output_types = ("toolResult", "bashExecution", "tool_result")
    injected_tags = ("skill(?= name=)",)
    trailers = (re.compile(r"⧉ copy (?:assistant|user): /cp [0-9a-f]+\s*\Z"),)
    prompt_wrappers = (re.compile(r'\A<file name="[^"\n]*">\s*'),)  # for a prompt given as @FILE

    def owns(self, record: Record) -> bool:
        return record.get("type") in ("session", "message", "custom_message") or "parentId" in record

    def header(self, record: Record) -> Header | None:
        match record.get("type"):
            case "session":
                parent = record.get("parentSession") or record.get("branchedFrom")
                return self._header(record, "id", forked=bool(parent))
            case "message" if "message" in record:  # the header line is damaged, so this may be a fork
                return self._header(record, "sessionId", forked=True)
        return None

    def message(self, record: Record) -> RawMessage | None:
        if record.get("type") != "message":
            return None
        body = table(record, "message")
        return RawMessage(string(body, "role"), body.get("content"), string(record, "id"))

    def is_noise(self, record: Record) -> bool:
        role = table(record, "message").get("role")
        return record.get("type") == "custom_message" or role in ("system", "custom", "hookMessage")

    def tree_position(self, record: Record) -> tuple[str, str] | None:
        return (string(record, "parentId"), string(record, "id")) if "parentId" in record else None
