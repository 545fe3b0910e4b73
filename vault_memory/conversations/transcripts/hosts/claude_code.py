"""The transcripts of Claude Code."""

from vault_memory.conversations.transcripts.hosts.host_reader import Header, HostReader, RawMessage
from vault_memory.conversations.transcripts.jsonl import Record, string, table

_MESSAGE_TYPES = ("user", "assistant")
_HOST_TEXT_FLAGS = ("isMeta", "isCompactSummary", "isApiErrorMessage")


class ClaudeCodeReader(HostReader):
    host = "claude-code"
    call_types = ("tool_use",)
    output_types = ("tool_result",)
    injected_tags = ("system-reminder", "user-prompt-submit-hook", "ide_opened_file", "ide_selection")
    notices = (
        "<command-name>",
        "<command-message>",
        "<local-command-",
        "<bash-stdout>",
        "<bash-stderr>",
        "<task-notification>",
        "[Request interrupted by user",
    )

    def owns(self, record: Record) -> bool:
        return record.get("type") in _MESSAGE_TYPES or "sessionId" in record

    def header(self, record: Record) -> Header | None:
        """There is no header line, and nothing marks a fork, so any transcript may be one."""
        is_message = record.get("type") in _MESSAGE_TYPES and "message" in record
        return self._header(record, "sessionId", forked=True) if is_message else None

    def message(self, record: Record) -> RawMessage | None:
        if self.is_noise(record):
            return None
        return RawMessage(record["type"], table(record, "message").get("content"), string(record, "uuid"))

    def is_noise(self, record: Record) -> bool:
        return record.get("type") not in _MESSAGE_TYPES or any(map(record.get, _HOST_TEXT_FLAGS))

    def parts(self, record: Record) -> list[Record]:
        return super().parts(record) if record.get("type") in _MESSAGE_TYPES else []
