"""The hook of Claude Code and Codex: one event in, one answer out, and never a failure.

The user waits for this process at every prompt. So it loads only what its answer needs, which by
default is nothing, and leaves the rest to a process that nobody waits for.
"""

import json
import os
import sys
from contextlib import suppress
from functools import partial

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.hosts.hook import fork
from vault_memory.hosts.hook.event import HookEvent


def run(arguments: list[str]) -> None:
    """Answer the event on standard input, and end the process. Any code but 0 could stop the host."""
    answer: dict[str, object]
    try:
        answer, success = _answer([word for word in arguments if word != "--json"]), True
    except Exception as error:  # noqa: BLE001
        answer, success = _warning(error), False
    if "--json" in arguments:
        answer["success"] = success
    with suppress(OSError):  # the host has stopped listening
        if answer:
            print(json.dumps(answer), flush=True)
    os._exit(0)  # taking the interpreter apart costs as much as the answer


def _answer(arguments: list[str]) -> dict[str, object]:
    if os.isatty(0):
        raise VaultError("A host runs this, with an event on standard input. See `vault-memory install -h`.")
    event, home = HookEvent.parse(sys.stdin.buffer.read(), arguments), Home.locate()
    if event.is_side_run:
        return {}
    fork.run(home, partial(_note, home, event), partial(_catch_up, home, event))
    if event.name == "SessionStart" or (event.name == "UserPromptSubmit" and _may_recall(home)):
        from vault_memory.hosts.hook import response

        return response.build(event, home)
    return {}


def _may_recall(home: Home) -> bool:
    """Rule out the mode `recall` without parsing the settings, which would double the time."""
    try:
        lines = home.config.read_bytes().replace(b"\0", b"").lower().splitlines()
    except OSError:
        return False
    return any(b"recall" in line.partition(b"#")[0].rpartition(b"=")[2] for line in lines)


def _note(home: Home, event: HookEvent) -> None:
    from vault_memory.hosts.hook import after_response

    after_response.note(event, home)


def _catch_up(home: Home, event: HookEvent) -> None:
    from vault_memory.hosts.hook import after_response

    after_response.catch_up(event, home)


def _warning(error: Exception) -> dict[str, object]:
    from vault_memory.learning import usage

    return {"systemMessage": f"vault-memory: {usage.presentable(usage.explained(error))}"}
