"""Running the `vault-memory` command for a slash command.

So both say and do the same, and long jobs don't swell the child.
"""

import os
import re
import shlex
import subprocess

from vault_memory.base.errors import VaultError, require_installation
from vault_memory.base.text import plain_newlines
from vault_memory.hosts import launch
from vault_memory.hosts.pi.conversation import PiConversation

_MAX_CHARS = 30_000  # what fits on a command line everywhere
_ADVICE = re.compile(r"`vault-memory ((?:pin|review|sync|undo)\b[^`\n]*)`")

_running: set[subprocess.Popen[bytes]] = set()


def words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise VaultError(f'{error}. Put text that has an apostrophe in "double quotes".') from error


def run(chat: PiConversation, *arguments: str, module: str = "vault_memory") -> str:
    """Give what the command printed, or raise it if the command failed."""
    if sum(map(len, arguments)) > _MAX_CHARS:
        raise VaultError(f"That is over {_MAX_CHARS:,} characters. Shorten it.")
    if any(re.search(r"[\0\ud800-\udfff]", argument) for argument in arguments):
        raise VaultError("That holds a character that is not text. Type it again.")
    with subprocess.Popen(
        [*launch.PYTHON, "-X", "utf8", "-m", module, *arguments],
        cwd=chat.cwd,
        env=os.environ | {"VAULT_MEMORY_HOME": str(chat.store.home.root), "NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        _running.add(process)
        printed = plain_newlines(process.communicate()[0].decode(errors="replace")).rstrip()
        _running.discard(process)
    if process.returncode:
        require_installation()
        raise VaultError(_ADVICE.sub(r"`/memory-\1`", printed.removeprefix("Error: ")))
    return printed


def stop_all() -> None:
    for process in list(_running):
        process.terminate()
