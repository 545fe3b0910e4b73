"""One conversation in the host: where it is, and the host's screen and model as we use them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from vault_memory.base.text import printable
from vault_memory.hosts.pi.rpc import Channel
from vault_memory.learning.model import ModelError, ModelReply
from vault_memory.store import Store
from vault_memory.store.caller import Caller


@dataclass(kw_only=True)
class PiConversation:
    store: Store
    channel: Channel

    host: str
    mode: Literal["tui", "rpc", "print", "json"]
    cwd: str
    session: str
    transcript: str  # empty if the host keeps none
    command: list[str]  # starts the host again
    model: str = ""  # as of the user's last input

    _warned: set[str] = field(default_factory=set)

    @property
    def caller(self) -> Caller:
        return Caller(actor=self.host, cwd=Path(self.cwd), session=self.session)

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

    def select(self, title: str, options: Sequence[str]) -> str | None:
        """Give None when the person cancels, as the other dialogs do."""
        chosen = self.channel.ask("select", title=title, options=list(options))
        return str(chosen) if chosen in options else None

    def confirm(self, title: str, text: str) -> bool:
        return self.channel.ask("confirm", title=title, text=text) is True

    def input(self, title: str) -> str | None:
        typed = self.channel.ask("input", title=title)
        return typed if isinstance(typed, str) else None

    def edit(self, title: str, text: str) -> str | None:
        typed = self.channel.ask("editor", title=title, text=text)
        return typed if isinstance(typed, str) else None

    def ask_model(self, prompt: str, seconds: float) -> ModelReply:
        """The `direct` route."""
        config = self.store.config
        name, thinking = config.llm_model_override, config.llm_thinking_override
        if reply := self.channel.ask(
            "complete", prompt=prompt, model=name, thinking=thinking, seconds=seconds
        ):
            return ModelReply(**reply)
        if config.llm_base_url:  # the override is the endpoint's model, set for the other hosts
            from vault_memory.learning.model import endpoint

            return endpoint.ask(config, prompt, seconds)
        raise ModelError(f"{self.host} has no model {name or 'selected'}. Check llmModelOverride and /model.")

    def print_mode(self) -> tuple[str, ...]:
        """The `subprocess` route, which also serves once the host has gone."""
        from vault_memory.learning.model.command import pi_options

        config = self.store.config
        same_model = ["--model", self.model] if self.model and not config.llm_model_override else []
        return (*self.command, *pi_options(config), *same_model)
