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

from vault_memory.base.errors import VaultError, explaining_os_errors
from vault_memory.base.text import printable
from vault_memory.scanner import redact

Handlers = Mapping[str, Callable[..., object]]


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._ids, self._writing = count(1), Lock()
        self._asked: dict[int, Future[Any]] = {}
        self._closed = False

    def serve(self, handlers: Handlers, grace: float) -> None:
        """Answer until the host closes our input, and give the requests under way `grace` seconds more.

        Each request has a thread, since one may await a person.
        """
        working: list[Thread] = []
        for line in self._incoming:
            if not line.endswith(b"\n"):
                break  # the host died in mid-sentence
            message = json.loads(line)
            if "method" in message:
                thread = Thread(target=self._answer, args=(handlers, message), daemon=True)
                thread.start()
                working = [*filter(Thread.is_alive, working), thread]
            elif asked := self._asked.pop(message["id"], None):
                asked.set_result(message)

        self._closed = True
        while self._asked:
            self._asked.popitem()[1].set_result(None)
        deadline = time.monotonic() + grace
        for thread in working:
            thread.join(deadline - time.monotonic())

    def ask(self, method: str, **params: object) -> Any:
        """Wait for the host's answer. If the host leaves instead, the calling thread ends quietly.

        An error would be wrong there: learning would take it for the model's, and back off.
        """
        number, asked = next(self._ids), Future[Any]()
        self._asked[number] = asked
        self._send({"id": number, "method": method, "params": params})
        if self._closed or (answer := asked.result()) is None:
            raise SystemExit
        if "error" in answer:
            raise VaultError(answer["error"])
        return answer["result"]

    def tell(self, method: str, **params: object) -> None:
        self._send({"id": next(self._ids), "method": method, "params": params})

    def _answer(self, handlers: Handlers, request: dict[str, Any]) -> None:
        try:
            with explaining_os_errors():
                answer = {"result": handlers[request["method"]](**request["params"])}
        except Exception as error:  # noqa: BLE001  (the host must get an answer)
            known = error if isinstance(error, VaultError) else VaultError.unexpected(error)
            answer = {"error": printable(redact(str(known)))}
        self._send({"id": request["id"], **answer})

    def _send(self, message: dict[str, object]) -> None:
        with self._writing, suppress(OSError):  # the end of our input follows
            self._outgoing.write(json.dumps(message).encode() + b"\n")
            self._outgoing.flush()
