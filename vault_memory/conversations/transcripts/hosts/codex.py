"""The transcripts of Codex."""

from vault_memory.conversations.transcripts.hosts.host_reader import Header, HostReader, RawMessage
from vault_memory.conversations.transcripts.jsonl import Record, string, table

_TYPES = ("event_msg", "response_item", "session_meta", "turn_context", "world_state", "compacted")
_ROLES = {
    "UserMessage": "user",
    "AgentMessage": "assistant",
    "user_message": "user",
    "agent_message": "assistant",
}


class CodexReader(HostReader):
    host = "codex"
    call_types = ("function_call", "custom_tool_call", "local_shell_call")
    output_types = ("function_call_output", "custom_tool_call_output")
    injected_tags = ("environment_context",)

    def owns(self, record: Record) -> bool:
        return record.get("type") in _TYPES

    def header(self, record: Record) -> Header | None:
        fields = {"timestamp": record.get("timestamp")}
        match record["type"]:
            case "session_meta":
                fields |= table(record, "payload")
                return self._header(fields, "id", forked=bool(fields.get("forked_from_id")))
            case "event_msg":  # the header line is damaged, so this may be a fork
                return self._header(fields, "id", forked=True)
        return None

    def message(self, record: Record) -> RawMessage | None:
        """Messages are read from events. The response items repeat them."""
        if record["type"] != "event_msg":
            return None
        payload = table(record, "payload")
        item = table(payload, "item") or payload
        role = _ROLES.get(string(item, "type"), "")
        return RawMessage(role, item.get("content") or item.get("message"), string(item, "id"))

    def is_noise(self, record: Record) -> bool:
        kind = string(table(record, "payload"), "type")
        match record["type"]:
            case "response_item":
                return kind == "message"
            case "event_msg":
                return kind != "item_completed" and kind not in _ROLES
        return True

    def parts(self, record: Record) -> list[Record]:
        payload = table(record, "payload")
        return [payload, table(payload, "item")]
