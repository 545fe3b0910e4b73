"""The profile of Codex."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.base.process import which
from vault_memory.base.text import legible
from vault_memory.config.hosts.profile import HookProfile

if TYPE_CHECKING:
    from vault_memory.config.settings import Config

_TOOL_FEATURES = ("hooks", "shell_tool", "view_image", "goals", "apps", "plugins", "multi_agent")


class Codex(HookProfile):
    name = "codex"
    title = "Codex"
    default_directory = "~/.codex"
    directory_variable = "CODEX_HOME"
    context_limit = 9600  # it allows 2,500 tokens, and counts four bytes as one token
    hides_tool_text = True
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
            ):
                return session
        return None

    def context_size(self, text: str) -> int:
        return len(text.encode(errors="replace"))

    def recognises(self, transcript: Path | None) -> bool:
        return transcript is not None and transcript.name.startswith("rollout-")

    def print_mode(self, config: Config, command: Sequence[str] = (), model: str = "") -> tuple[str, ...]:
        overrides = [*(f"features.{name}=false" for name in _TOOL_FEATURES), 'web_search="disabled"']
        with suppress(OSError, ValueError):
            servers = tomllib.loads(legible(self.settings.read_bytes())).get("mcp_servers", ())
            overrides += (f"mcp_servers.{name}.enabled=false" for name in servers)
        isolation = ["--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
        isolation += (word for override in overrides for word in ("-c", override))
        return which("codex") or "codex", "exec", *isolation, *self.model_option(config), "-"
