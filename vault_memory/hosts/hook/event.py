"""The event that a host gives its hook."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import expanded
from vault_memory.config.hosts import HOOK_PROFILES, TASK_VARIABLE, Event, HookProfile

_RULE_CHARS = 300
_RULE_CUES = (
    r"(?i)\b(?:always|never|from now on|going forward|siempre|nunca|immer|nie|niemals|selalu|jangan)\b"
    r"|\b(?:(?:we|don't|not|shouldn't) use|stop \w+ing|use .{1,40}(?:, not|instead of))\b"
    r"|\A(?:no|nein|bukan)\b.*\b(?:use|usa|usamos|nimm|benutze|verwenden?|pakai|gunakan)\b"
    r"|以后|永远|总是|不要用|应该用"
)


class HookEvent(NamedTuple):
    host: HookProfile
    name: str  # the host's name for it, such as SessionStart
    session: str
    cwd: Path
    transcript: Path | None
    written: int  # the size of the transcript now
    prompt: str
    is_after_compaction: bool
    is_from_program: bool  # the "user" is a parent agent, or one of our own model calls

    @property
    def kind(self) -> Event | None:
        return self.host.events.get(self.name)

    @property
    def may_state_rule(self) -> bool:
        """A guess, since the real test would slow every prompt. It decides only when the user is told."""
        return len(self.prompt) <= _RULE_CHARS and bool(re.search(_RULE_CUES, self.prompt))

    @property
    def is_off_command(self) -> bool:
        """Claude Code passes `/memory-off` on only because we ship a skill of that name."""
        return bool(re.fullmatch(r"(?i)\s*[/$]?(?:vault-)?memory[ -]off[.!]?\s*", self.prompt))


def parse(data: bytes, host_name: str) -> HookEvent:
    """Read an event. If `host_name` is empty, the host is recognised by its transcript."""
    try:
        fields = {key: value for key, value in json.loads(data).items() if isinstance(value, str)}
        name = fields["hook_event_name"]
    except (ValueError, AttributeError, KeyError, RecursionError) as error:
        raise VaultError("A hook needs a JSON object with hook_event_name on standard input.") from error
    transcript = expanded(path).absolute() if (path := fields.get("transcript_path")) else None
    host = HOOK_PROFILES.get(host_name) if host_name else _recognise(transcript)
    if host is None:
        raise VaultError(f"A hook is for {' or '.join(HOOK_PROFILES)}. Name one, and nothing else.")
    return HookEvent(
        host=host,
        name=name,
        session=fields.get("session_id", ""),
        # An agent's `cd` changes cwd, but the tools stay in the project where the host started.
        cwd=Path(os.environ.get(host.project_variable) or fields.get("cwd", "")).absolute(),
        transcript=transcript,
        written=_size(transcript),
        prompt=fields.get("prompt", ""),
        is_after_compaction=fields.get("source") == "compact",
        is_from_program=bool(fields.get("agent_id") or os.environ.get(TASK_VARIABLE)),
    )


def _size(transcript: Path | None) -> int:
    with suppress(OSError, ValueError):
        return transcript.stat().st_size if transcript else 0
    return 0


def _recognise(transcript: Path | None) -> HookProfile | None:
    """Ask the later profiles first: they share the first one's event format, and have stricter tests."""
    return next((host for host in reversed(HOOK_PROFILES.values()) if host.recognises(transcript)), None)
