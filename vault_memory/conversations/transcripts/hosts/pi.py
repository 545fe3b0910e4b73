"""The transcripts of Pi and Selesai, which share one format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from vault_memory.conversations.transcripts.hosts.host_reader import (
    Header,
    HostReader,
    Link,
    Model,
    RawMessage,
    Title,
    ToolCall,
    answers_text,
    questions_text,
)
from vault_memory.conversations.transcripts.jsonl import Record, string, table, tables

_DIALOG_TOOLS = ("question", "questionnaire")  # Selesai's, and those of Pi's sample extensions
_SESSION_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_([\w-]{1,200})")
_ATTACHED_FILE = re.compile(r'<file name="(?:/|[A-Za-z]:\\)[^"\n]*">.*?</file>(?:\n|\Z)', re.DOTALL)


class PiReader(HostReader):
    host = "pi"
    call_types = ("toolCall", "tool_use")
    output_types = ("toolResult", "bashExecution", "tool_result")
    injected_tags = ("skill(?= name=)",)
    trailers = (re.compile(r"⧉ copy (?:assistant|user): /cp [0-9a-f]+\s*\Z"),)
    prompt_wrappers = (re.compile(r'\A<file name="[^"\n]*">\s*'),)  # for a prompt given as @FILE
    relayed_openings = ("Watchdog auto-follow: ",)

    def owns(self, record: Record) -> bool:
        return (
            record.get("type") in ("session", "message", "custom_message", "session_info")
            or "parentId" in record
        )

    def header(self, record: Record, path: PurePath) -> Header | None:
        match record.get("type"):
            case "session":
                origin = string(record, "parentSession") or string(record, "branchedFrom")
                header = self._header(record, "id", forked=bool(origin))
                # Selesai keeps a subagent's transcript below a folder that is named after the parent's.
                if parent := _session_in(str(path.parent)):
                    return replace(header, kind="subagent", parent=parent)
                return replace(header, parent=_session_in(origin))
            case "message" if "message" in record:  # the header line is damaged, so this may be a fork
                return self._header(record, "sessionId", forked=True)
        return None

    def message(self, record: Record) -> RawMessage | None:
        if record.get("type") != "message":
            return None
        body = table(record, "message")
        role, content, entry = string(body, "role"), body.get("content"), string(record, "id")
        if body.get("toolName") in _DIALOG_TOOLS:
            details = table(body, "details")
            answers = map(_answer, tables(details.get("answers")) or [details])
            return RawMessage("user", "", entry, answers_text(answers))
        dialogs = [table(call, "arguments") for call in tables(content) if call.get("name") in _DIALOG_TOOLS]
        return RawMessage(role, content, entry, questions_text(dialogs) if dialogs else "")

    def is_noise(self, record: Record) -> bool:
        role = table(record, "message").get("role")
        return record.get("type") == "custom_message" or role in ("system", "custom", "hookMessage")

    def unwrapped(self, text: str) -> str:
        """The files that are given as @FILE come before the prompt."""
        start = 0
        while attached := _ATTACHED_FILE.match(text, start):
            start = attached.end()
        return text[start:]

    def calls(self, record: Record) -> Iterator[ToolCall]:
        """A command that the user ran is in one record with its output."""
        body = table(record, "message")
        if body.get("role") == "bashExecution":
            yield ToolCall("", "bash", string(body, "command"))
        yield from super().calls(record)

    def link(self, record: Record) -> Link | None:
        if "parentId" not in record:
            return None
        return Link(string(record, "id"), string(record, "parentId"), can_branch=True)

    def title(self, record: Record) -> Title | None:
        return Title(2, string(record, "name")) if record.get("type") == "session_info" else None

    def model(self, record: Record) -> Model | None:
        body = table(record, "message") or record
        name = string(body, "model") or string(body, "modelId")
        return Model(string(body, "provider"), name) if name else None


def _answer(answer: Record) -> tuple[str, object]:
    fields = table(answer, "response") or answer
    chosen = fields.get("values")
    typed = map(fields.get, ("answer", "label", "text", "otherText"))
    return string(answer, "id"), [*(chosen if isinstance(chosen, list) else ()), *typed]


def _session_in(path: str) -> str:
    """Return the id in the last part of a path that is named like a transcript."""
    return next(reversed(_SESSION_NAME.findall(path)), "")
