"""One conversation in Pi, with access to the host's notices, status line and model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from vault_memory.api.client import Client
from vault_memory.api.lifecycle import Conversation, ModelReply
from vault_memory.api.models import ModelChoice, wanted_model
from vault_memory.base.job_queue import Job
from vault_memory.base.text import printable
from vault_memory.hosts.pi.rpc import Channel


@dataclass(kw_only=True)
class PiConversation:
    client: Client
    channel: Channel

    host: str
    mode: Literal["tui", "rpc", "print", "json"]
    cwd: str
    session: str
    transcript: str  # empty if the host keeps none
    command: list[str]  # starts the host again
    model: str = ""  # as of the user's last input
    endpoint: str = ""  # a hash of that model's address
    is_helper: bool = False  # whether this is the helper process, not the extension's own child

    _warned: set[str] = field(default_factory=set)

    @property
    def has_dialogs(self) -> bool:
        return self.mode in ("tui", "rpc")

    @property
    def is_terminal(self) -> bool:
        return self.mode == "tui"

    @property
    def lifecycle(self) -> Conversation:
        transcript = Path(self.transcript) if self.transcript else None
        return Conversation(self.client, transcript, self.command, self.model, self.endpoint)

    def say(self, text: str) -> None:
        self.channel.tell("notify", text=text, level="info")

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.channel.tell("notify", text=f"vault-memory: {printable(text)}", level="warning")

    @contextmanager
    def busy(self, text: str) -> Iterator[None]:
        self.channel.tell("status", text=text)
        try:
            yield
        finally:
            self.channel.tell("status", text="")

    def ask_model(self, job: Job, model: ModelChoice, prompt: str, seconds: float) -> ModelReply | None:
        """Ask the host's model through the extension. This is the `direct` route."""
        call = {
            "prompt": prompt,
            "wanted": wanted_model(job, model),
            "thinking": model.effort,
            "seconds": seconds,
        }
        reply = self.channel.ask("complete", **call)
        return ModelReply(**reply) if reply else None
