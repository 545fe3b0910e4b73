"""Testing an installation in Pi or Selesai for `doctor`: first the loader's Python, then the host itself."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import Any

from vault_memory.api.doctor import Findings
from vault_memory.base.text import legible, one_line
from vault_memory.config.hosts.pi import Pi

Message = dict[str, Any]

_TIMEOUT_S = 60.0  # Selesai compiles its extensions when it first starts
_ANSWER_OR_DIALOG = re.compile(rb'\{.*("id": ?"doctor"|"method":"(confirm|select|input|editor)")')
_OFFLINE = {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
# The extension then leaves queued reviews and syncs alone.
_AS_SUBAGENT = {Pi.subagent_variable: "1"}


def examine(host: Pi, loader: Path) -> Findings:
    remedy = f"Run `vault-memory install {host.name}` again."
    found = (
        re.search(r"^const launch = (\{.*\});$", legible(loader.read_bytes()), re.MULTILINE)
        if loader.exists()
        else None
    )
    if problem := _try_child(host, json.loads(found[1])) if found else f"{loader} is missing or damaged.":
        yield "problem", f"{problem} {remedy}"
        return
    yield "ok", "the extension's Python process answers from the vault"

    if not (command := shutil.which(host.name)):
        yield "warning", f"there is no `{host.name}` on PATH, so {host.title} itself was not tried"
    elif not (
        answer := _exchange([command, "--mode", "rpc", "--no-session"], _OFFLINE, {"type": "get_commands"})
    ):
        yield "problem", f"{host.title} did not answer. Start `{host.name}` to see why."
    elif "method" in answer:
        yield "warning", f"{host.title} asks a question as it starts. Start `{host.name}`, and answer it."
    elif any(one["name"].startswith("memory-review") for one in answer.get("data", {}).get("commands", ())):
        yield "ok", f"{host.title} starts and loads the extension"
    else:
        yield "problem", f"{host.title} starts without the extension. See `{host.name} config`. {remedy}"


def _try_child(host: Pi, launch: Message) -> str | None:
    """Call one tool through the child process. Return what is wrong, if anything."""
    for needed in (launch["python"][0], launch["extension"]):
        if not Path(needed).exists():
            return f"{needed} is gone."
    conversation = {"host": host.name, "mode": "print", "cwd": str(host.directory), "session": ""}
    described = json.dumps(conversation | {"transcript": "", "command": [], "taken": []})
    listing = {"method": "tool", "params": {"name": "skill_manage", "arguments": {"action": "view"}}}
    answer = _exchange([*launch["python"], "-m", "vault_memory.hosts.pi", described], launch["env"], listing)
    if answer is None:
        return f"{launch['python'][0]} cannot run vault-memory."
    return one_line(answer["error"], 300) if "error" in answer else None


def _exchange(command: Sequence[str], defaults: Mapping[str, str], request: Message) -> Message | None:
    """Send one request, and return its answer, or the dialog that blocks it.

    The folder is empty, so that no project's code is loaded.
    """
    with (
        TemporaryDirectory(prefix="vault-memory-") as folder,
        suppress(OSError),
        subprocess.Popen(
            command,
            cwd=folder,
            env={**defaults, **os.environ, **_AS_SUBAGENT},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        assert process.stdin and process.stdout  # noqa: PT018
        watchdog = Timer(_TIMEOUT_S, process.kill)
        watchdog.start()
        try:
            process.stdin.write(json.dumps(request | {"id": "doctor"}).encode() + b"\n")
            process.stdin.flush()
            answer = next(filter(_ANSWER_OR_DIALOG.match, process.stdout), None)
            if answer and "method" in json.loads(answer):
                process.kill()  # the end of its input could count as the user's "no"
            process.communicate()
        finally:
            watchdog.cancel()
        return dict(json.loads(answer)) if answer else None
    return None
