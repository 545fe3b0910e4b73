"""A model as learning uses it: one call at a time, counted, capped, and with a fallback."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.base.process import locked
from vault_memory.config import Config
from vault_memory.learning import usage
from vault_memory.learning.model import ModelError, Route, operations, routes
from vault_memory.learning.model.operations import Answer, UnusableAnswerError
from vault_memory.learning.model.prompts import BYTES_PER_TOKEN, size

_LOCK_TIMEOUT_S = 600.0
_LONGEST_CALL = 86_400.0


class DailyLimitError(VaultError):
    """Today's calls are used up."""


@dataclass(frozen=True)
class ModelClient:
    home: Home
    config: Config
    ways: Sequence[Route]

    @classmethod
    def find(
        cls, home: Home, config: Config, direct: Route | None = None, print_mode: Sequence[str] = ()
    ) -> Self | None:
        """The model that the settings and the host offer, if any."""
        found = routes.available(config, direct, print_mode)
        return cls(home, config, found) if found else None

    def ask(self, prompt: str, timeout_ms: int) -> Answer:
        """Try each route until one gives a usable answer."""
        errors: list[VaultError] = []
        with locked(self.home.model_lock, _LOCK_TIMEOUT_S):
            for route in self.ways:
                try:
                    answer = operations.parse(
                        self._call(route, prompt, min(timeout_ms / 1000, _LONGEST_CALL))
                    )
                except (ModelError, UnusableAnswerError) as error:
                    errors.append(error)
                except DailyLimitError:
                    if not errors:
                        raise
                else:
                    for failed in errors:
                        usage.note_error(self.home, "model", f"The fallback answered instead. {failed}")
                    return answer
        message = usage.presentable(" Then the fallback failed too. ".join(map(str, errors)))
        waits = [error.retry_after for error in errors if isinstance(error, ModelError)]
        if len(waits) < len(errors):
            raise UnusableAnswerError(message)
        with usage.editing(self.home) as spent:
            spent.back_off(max(waits))
        raise ModelError(message)

    def _call(self, route: Route, prompt: str, seconds: float) -> str:
        limit = self.config.llm_daily_call_limit
        with usage.editing(self.home) as spent:  # counted first, so that a crash cannot get round the cap
            if spent.calls_today >= limit:
                raise DailyLimitError(
                    f"Today's {limit} model calls are used up. Wait for tomorrow, or raise llmDailyCallLimit."
                )
            spent.count_call()
        reply = route(prompt, seconds)
        with usage.editing(self.home) as spent:
            spent.input_tokens += reply.input_tokens or size(prompt) // BYTES_PER_TOKEN
            spent.output_tokens += reply.output_tokens or size(reply.text) // BYTES_PER_TOKEN
            spent.failures, spent.paused_until = 0, 0.0
        return reply.text
