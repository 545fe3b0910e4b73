"""The profiles of Pi and of Selesai, which is built on Pi. Both load our extension."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.base.paths import AGENT_DIR, from_variable
from vault_memory.config.hosts.profile import HostProfile

if TYPE_CHECKING:
    from vault_memory.config.settings import Config


class Pi(HostProfile):
    name = "pi"
    title = "Pi"
    default_directory = "~/.pi/agent"
    directory_variable = "PI_CODING_AGENT_DIR"
    transcripts_variable = "PI_CODING_AGENT_SESSION_DIR"
    subagent_variable = "SELESAI_SUBAGENT_CHILD"  # Selesai also loads the extensions installed in Pi
    bundles_hermes = False  # pi-hermes-memory is always loaded
    session_variables = ("PI_SESSION_ID",)

    @property
    def transcript_folders(self) -> tuple[Path, ...]:
        default = self.directory / "sessions"
        return default, from_variable(self.transcripts_variable, default)

    def shell_session(self) -> str | None:
        """A host that is built on Pi may set Pi's variables, so the transcript's folder must match too."""
        transcript = Path(os.environ.get("PI_SESSION_FILE", ""))
        return (
            super().shell_session() if any(map(transcript.is_relative_to, self.transcript_folders)) else None
        )

    def print_mode(self, config: Config, command: Sequence[str] = (), model: str = "") -> tuple[str, ...]:
        options = [
            ("--model", config.llm_model_override or model),
            ("--thinking", config.llm_thinking_override),
            *(("--extension", os.path.expanduser(path)) for path in config.child_extension_paths),  # noqa: PTH111
        ]
        words = (word for flag, value in options if value for word in (flag, value))
        return *(command or [self.name]), "-p", "--no-session", "--no-extensions", "--no-tools", *words


class Selesai(Pi):
    name = "selesai"
    title = "Selesai"
    directory_variable, default_directory = AGENT_DIR
    transcripts_variable = "SELESAI_CODING_AGENT_SESSION_DIR"
    bundles_hermes = True
