"""Running one long request in a second child process, which then exits.

A long job takes memory that Python never returns to the system, and the extension's child lives for hours.
The helper reaches the host, and so the host's model, through the child that started it.
"""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_memory.base.errors import VaultError, require_installation
from vault_memory.hosts import launch
from vault_memory.hosts.pi.conversation import PiConversation

_CONVERSATION_FIELDS = ("host", "mode", "cwd", "session", "transcript", "command", "model", "endpoint")


def ask(conversation: PiConversation, method: str, **params: object) -> Any:
    """Return the helper's answer to one request. If this process exits, so does the helper."""
    fields = {name: getattr(conversation, name) for name in _CONVERSATION_FIELDS}
    # The helper exits as soon as its input closes, since the next worker waits only 1 s for its lock.
    argument = json.dumps(fields | {"is_helper": True, "taken": [], "grace": 0})
    folder = conversation.cwd if Path(conversation.cwd).is_dir() else None  # for relative paths in arguments
    with (
        suppress(BrokenPipeError),
        subprocess.Popen(
            [*launch.PYTHON, "-m", "vault_memory.hosts.pi", argument],
            cwd=folder,
            env=os.environ | {"VAULT_MEMORY_HOME": str(conversation.client.home.root)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as helper,
    ):
        assert helper.stdin and helper.stdout  # noqa: PT018
        incoming = (json.loads(line) for line in helper.stdout if line.startswith(b'{"id"'))
        outgoing = {"id": 0, "method": method, "params": params}
        while True:
            helper.stdin.write(json.dumps(outgoing).encode() + b"\n")
            helper.stdin.flush()
            if (message := next(incoming, None)) is None:
                break
            if "error" in message:
                raise VaultError(message["error"])
            if "result" in message:
                return message["result"]
            try:  # it is a request for the host
                answer = {"result": conversation.channel.ask(message["method"], **message["params"])}
            except VaultError as error:
                answer = {"error": str(error)}
            outgoing = {"id": message["id"], **answer}
    require_installation()
    raise VaultError("The process that was doing this has stopped. Run `vault-memory doctor`.")
