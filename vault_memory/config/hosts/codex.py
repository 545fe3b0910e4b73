"""The profile of Codex."""

from collections.abc import Mapping
from pathlib import Path

from vault_memory.base.text import utf8_size
from vault_memory.config.hosts.profile import HookProfile


class Codex(HookProfile):
    name = "codex"
    title = "Codex"
    program = "codex"
    default_directory = "~/.codex"
    directory_variable = "CODEX_HOME"
    context_limit = 9600  # it allows 2,500 tokens, and counts four bytes as one token
    hides_tool_text = True
    print_arguments = ("exec", "e")
    mcp_client = "codex-mcp-client"
    session_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")  # a subagent has a thread of its own

    @property
    def settings(self) -> Path:
        return self.directory / "config.toml"

    @property
    def transcript_folders(self) -> tuple[Path, ...]:
        return self.directory / "sessions", self.directory / "archived_sessions"

    @property
    def skills(self) -> Path:
        return Path.home() / ".agents" / "skills"

    def calling_session(self, meta: Mapping[str, object]) -> str | None:
        match meta:
            case (
                {"sessionId": str(session)}
                | {"x-codex-turn-metadata": {"session_id": str(session)}}
                | {"threadId": str(session)}
            ) if session:
                return session
        return self.shell_session()

    def context_size(self, text: str) -> int:
        return utf8_size(text)

    def recognises(self, transcript: Path | None) -> bool:
        return transcript is not None and transcript.name.startswith("rollout-")
