"""The profile of Claude Code."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from vault_memory.base.process import which
from vault_memory.config.hosts.profile import HookProfile

if TYPE_CHECKING:
    from vault_memory.config.settings import Config


class ClaudeCode(HookProfile):
    name = "claude-code"
    title = "Claude Code"
    default_directory = "~/.claude"
    directory_variable = "CLAUDE_CONFIG_DIR"
    project_variable = "CLAUDE_PROJECT_DIR"
    context_limit = 10_000
    # It looks for skills before the hook has updated the links.
    start_options: ClassVar[Mapping[str, object]] = {"reloadSkills": True}
    hides_tool_text = True
    mcp_client = "claude-code"
    session_variables = ("CLAUDE_CODE_SESSION_ID",)

    @property
    def transcript_folders(self) -> tuple[Path, ...]:
        return (self.directory / "projects",)

    def calling_session(self, meta: Mapping[str, object]) -> str | None:
        from vault_memory.config.hosts.claude_code_calls import (
            session_of,  # the prompt hook has no use for it
        )

        call = str(meta.get("claudecode/toolUseId") or "")
        return session_of(call, self.transcript_folders[0], self.shell_session())

    def context_size(self, text: str) -> int:
        return len(text.encode("utf-16-le", errors="replace")) // 2

    def recognises(self, transcript: Path | None) -> bool:
        """Its transcripts are named after the session alone, so only the suffix can be checked."""
        return transcript is None or transcript.suffix == ".jsonl"

    def print_mode(self, config: Config, command: Sequence[str] = (), model: str = "") -> tuple[str, ...]:
        program = which("claude") or os.environ.get("CLAUDE_CODE_EXECPATH") or "claude"
        isolation = ("--tools", "", "--strict-mcp-config", "--settings", '{"disableAllHooks":true}')
        return program, "-p", "--no-session-persistence", *isolation, *self.model_option(config)
