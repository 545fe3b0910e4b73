"""Requests in both directions between the extension and its child, as lines of JSON.

A request is `{id, method, params}`, and its answer `{id, result}` or `{id, error}`. Each side numbers
its own. Both sides ship in one package, so the format is private.
"""

import json
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from threading import Lock, Thread
from typing import IO, Any

from vault_memory.api.serialize import response
from vault_memory.base.errors import VaultError, explaining_os_errors
from vault_memory.base.text import printable

Handler = Callable[[str, Mapping[str, object]], object]  # takes a request's method and parameters


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._ids, self._write_lock = count(1), Lock()
        self._pending: dict[int, Future[Any]] = {}
        self._closed = False

    def serve(self, handle: Handler, grace: float) -> None:
        """Answer requests until the host closes our input, then wait `grace` seconds for running ones.

        Each request has a thread, since it may wait for a person.
        """
        threads: list[Thread] = []
        for line in self._incoming:
            if not line.endswith(b"\n"):
                break  # the host died while writing
            message = json.loads(line)
            if "method" in message:
                thread = Thread(target=self._answer, args=(handle, message), daemon=True)
                thread.start()
                threads = [*filter(Thread.is_alive, threads), thread]
            elif future := self._pending.pop(message["id"], None):
                future.set_result(message)

        self._closed = True
        while self._pending:
            self._pending.popitem()[1].set_result(None)
        deadline = time.monotonic() + grace
        for thread in threads:
            thread.join(deadline - time.monotonic())

    def ask(self, method: str, **params: object) -> Any:
        """Send a request and wait for the answer. If the host exits first, end the calling thread.

        An exception would be mistaken for a failure of the model, and learning would back off.
        """
        number, future = next(self._ids), Future[Any]()
        self._pending[number] = future
        self._send({"id": number, "method": method, "params": params})
        if self._closed or (answer := future.result()) is None:
            raise SystemExit
        if "error" in answer:
            raise VaultError(answer["error"])
        return answer["result"]

    def tell(self, method: str, **params: object) -> None:
        """Send a request without waiting for the answer."""
        self._send({"id": next(self._ids), "method": method, "params": params})

    def _answer(self, handle: Handler, request: dict[str, Any]) -> None:
        try:
            with explaining_os_errors():
                answer = {"result": handle(request["method"], request["params"])}
        except Exception as error:  # noqa: BLE001  (the host must get an answer)
            known = error if isinstance(error, VaultError) else VaultError.unexpected(error)
            answer = {"error": printable(response(known)["error"])}  # `response` redacts secrets
        self._send({"id": request["id"], **answer})

    def _send(self, message: dict[str, object]) -> None:
        with self._write_lock, suppress(OSError):  # the host has exited, so `serve` is about to end
            self._outgoing.write(json.dumps(message).encode() + b"\n")
            self._outgoing.flush()
