"""One conversation in Pi, with access to the host's notices, status line and model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from vault_memory.api.client import Client
from vault_memory.api.lifecycle import ModelError, ModelReply, ask_endpoint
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
    is_helper: bool = False  # whether this is the helper process, not the extension's own child

    _warned: set[str] = field(default_factory=set)

    @property
    def has_dialogs(self) -> bool:
        return self.mode in ("tui", "rpc")

    @property
    def is_terminal(self) -> bool:
        return self.mode == "tui"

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

    def ask_model(self, prompt: str, seconds: float) -> ModelReply:
        """Ask the host's model through the extension. This is the `direct` route."""
        config = self.client.config
        name, thinking = config.llm_model_override, config.llm_thinking_override
        reply = self.channel.ask("complete", prompt=prompt, model=name, thinking=thinking, seconds=seconds)
        if reply:
            return ModelReply(**reply)
        if config.llm_base_url:  # the override names the endpoint's model, which other hosts use
            return ask_endpoint(self.client, prompt, seconds)
        raise ModelError(f"{self.host} has no model {name or 'selected'}. Check llmModelOverride and /model.")
