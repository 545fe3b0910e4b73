"""Calling a model for learning: one call at a time, counted against a daily limit, with a fallback route."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Self

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.base.process import locked
from vault_memory.config.settings import Config
from vault_memory.learning import usage
from vault_memory.learning.model import ModelError, ModelReply, Route, command, endpoint, operations
from vault_memory.learning.model.operations import Answer, UnusableAnswerError
from vault_memory.learning.model.prompts import BYTES_PER_TOKEN, size

_LOCK_TIMEOUT_S = 600.0
_MAX_TIMEOUT_S = 86_400.0


class DailyLimitError(VaultError):
    """Today's calls are used up."""


@dataclass(frozen=True)
class ModelClient:
    home: Home
    config: Config
    routes: Sequence[Route]

    @classmethod
    def find(
        cls, home: Home, config: Config, direct: Route | None = None, print_mode: Sequence[str] = ()
    ) -> Self | None:
        """Return a client, or None if there is no route. `direct` and `print_mode` are the host's routes."""
        routes: list[Route] = []
        argv = config.llm_command or print_mode
        # The shell has no print mode, so there reviewTransport = "subprocess" must leave the endpoint in.
        if (direct or config.llm_base_url) and (config.review_transport == "direct" or not argv):
            routes.append(partial(_with_timeout, direct or partial(endpoint.ask, config)))
        if argv:
            routes.append(partial(command.ask, argv))
        return cls(home, config, routes) if routes else None

    def ask(self, prompt: str, timeout_ms: int) -> Answer:
        """Try each route until one gives a usable answer."""
        errors, seconds = list[VaultError](), min(timeout_ms / 1000, _MAX_TIMEOUT_S)
        with locked(self.home.model_lock, _LOCK_TIMEOUT_S):
            for route in self.routes:
                try:
                    answer = operations.parse(self._call(route, prompt, seconds))
                except (ModelError, UnusableAnswerError) as error:
                    errors.append(error)
                except DailyLimitError:
                    if not errors:
                        raise
                else:
                    for failed in errors:
                        usage.record_error(self.home, "model", f"The fallback answered instead. {failed}")
                    return answer
        message = usage.safe_message(" Then the fallback failed too. ".join(map(str, errors)))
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


def _with_timeout(route: Route, prompt: str, seconds: float) -> ModelReply:
    """Enforce the timeout. A socket's own does not stop a server that sends its answer very slowly."""
    outcome: Future[ModelReply] = Future()

    def call() -> None:
        try:
            outcome.set_result(route(prompt, seconds))
        except ModelError as error:
            outcome.set_exception(error)
        except Exception as error:  # noqa: BLE001  (a host's callable may raise anything)
            outcome.set_exception(ModelError(f"The model call failed: {error}"))

    Thread(target=call, daemon=True).start()  # an executor's thread would hold up the exit
    if not wait([outcome], seconds).done:
        raise ModelError.timed_out(seconds)
    return outcome.result()
