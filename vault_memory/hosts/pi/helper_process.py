"""Handing one request to a second child, which reaches the host's model through this one, and then exits.

Consolidating a large folder takes memory that Python never gives back, and the child lives for hours.
"""

import json
import subprocess
from contextlib import suppress
from typing import Any

from vault_memory.base.errors import VaultError, require_installation
from vault_memory.hosts import launch
from vault_memory.hosts.pi.conversation import PiConversation

Message = dict[str, Any]

_DESCRIBING = ("host", "mode", "cwd", "session", "transcript", "command", "model")


def ask(chat: PiConversation, method: str, **params: object) -> Any:
    """When the host or this child leaves, the other's input ends, and so it leaves too."""
    # It gets no grace, since the next worker waits only a moment for its lock.
    described = json.dumps({name: getattr(chat, name) for name in _DESCRIBING} | {"taken": [], "grace": 0})
    with (
        suppress(BrokenPipeError),
        subprocess.Popen(
            [*launch.PYTHON, "-m", "vault_memory.hosts.pi", described],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        assert process.stdin and process.stdout  # noqa: PT018
        incoming = (json.loads(line) for line in process.stdout if line.startswith(b'{"id"'))
        outgoing: Message = {"id": 0, "method": method, "params": params}
        while True:
            process.stdin.write(json.dumps(outgoing).encode() + b"\n")
            process.stdin.flush()
            if (message := next(incoming, None)) is None:
                break
            if "error" in message:
                raise VaultError(message["error"])
            if "result" in message:
                return message["result"]
            outgoing = {"id": message["id"], **_from_the_host(chat, message)}
    require_installation()
    raise VaultError("The process that was doing this has stopped. Run `vault-memory doctor`.")


def _from_the_host(chat: PiConversation, request: Message) -> Message:
    try:
        return {"result": chat.channel.ask(request["method"], **request["params"])}
    except VaultError as error:
        return {"error": str(error)}
