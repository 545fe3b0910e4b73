"""What Claude Code or Codex tells a hook."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import expanded

HOSTS = ("claude-code", "codex")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HookEvent:
    host: str
    name: str  # such as SessionStart
    session: str
    cwd: Path
    transcript: Path | None
    prompt: str
    is_after_compaction: bool
    is_side_run: bool  # a subagent, or a model call of ours: the "user" is a program

    @classmethod
    def parse(cls, data: bytes, arguments: list[str]) -> Self:
        """`arguments` may name the host. If not, the transcript's name does."""
        try:
            texts = {key: value for key, value in json.loads(data).items() if isinstance(value, str)}
            name = texts["hook_event_name"]
        except (ValueError, AttributeError, KeyError, RecursionError) as error:
            raise VaultError("A hook needs a JSON object with hook_event_name on standard input.") from error
        transcript = expanded(path).absolute() if (path := texts.get("transcript_path")) else None
        guess = "codex" if transcript and transcript.name.startswith("rollout-") else "claude-code"
        if (host := " ".join(arguments) or guess) not in HOSTS:
            raise VaultError(f"A hook is for {' or '.join(HOSTS)}. Name one, and nothing else.")
        # An agent's `cd` moves cwd, but the tools stay in the project where Claude Code started.
        project = os.environ.get("CLAUDE_PROJECT_DIR") if host == "claude-code" else None
        return cls(
            host=host,
            name=name,
            session=texts.get("session_id", ""),
            cwd=Path(project or texts.get("cwd", "")).absolute(),
            transcript=transcript,
            prompt=texts.get("prompt", ""),
            is_after_compaction=texts.get("source") == "compact",
            # The variable is `llm.TASK_VARIABLE`, whose module is too slow to import here.
            is_side_run=bool(texts.get("agent_id") or os.environ.get("VAULT_MEMORY_TASK")),
        )
