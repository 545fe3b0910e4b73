"""Which ways to a model the settings and the host offer."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import partial
from threading import Thread

from vault_memory.config import Config
from vault_memory.learning.model import ModelError, ModelReply, Route, command, endpoint


def available(config: Config, direct: Route | None = None, print_mode: Sequence[str] = ()) -> list[Route]:
    """The routes in the order to try them. `direct` and `print_mode` are the host's."""
    routes: list[Route] = []
    argv = config.llm_command or print_mode
    # An imported `subprocess` must not leave the command line, which has no print mode, without a model.
    if (direct or config.llm_base_url) and (config.review_transport == "direct" or not argv):
        routes.append(partial(_in_time, direct or partial(endpoint.ask, config)))
    if argv:
        routes.append(partial(command.ask, argv))
    return routes


def _in_time(route: Route, prompt: str, seconds: float) -> ModelReply:
    """Hold a route to its time. A socket's timeout doesn't stop a server that trickles."""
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
        raise ModelError.late(seconds)
    return outcome.result()
