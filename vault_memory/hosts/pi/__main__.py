"""The extension's child. Its one argument describes the conversation, as JSON."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_memory.api.client import Caller, Client
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.hosts.pi.conversation import PiConversation
from vault_memory.hosts.pi.events import Events
from vault_memory.hosts.pi.rpc import Channel

_GRACE = 3.0
_M_ARENA_MAX = -8


def _share_one_heap() -> None:
    """Each request has a thread, and glibc would give each a heap that keeps what it has freed."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # no ctypes, or another C library
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _private_channel() -> Channel:
    """Move the pipes aside, so that no library or subprocess can read from them or print into them."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return channel


def _exit_between_writes(home: Home) -> None:
    """Threads may be waiting for a model or a person, so we don't wait for them, only for a write."""
    with suppress(VaultError, OSError, ImportError):  # the installation may have been removed
        from vault_memory.store.write.writer import exclusive

        if (home.vault().root / ".git").exists():
            with exclusive(home.vault()):
                os._exit(0)
    os._exit(0)


def main() -> None:
    _share_one_heap()
    conversation = json.loads(sys.argv[1])
    taken, channel = conversation.pop("taken"), _private_channel()
    caller = Caller(
        actor=conversation["host"], cwd=Path(conversation["cwd"]), session=conversation["session"]
    )
    client = replace(Client.of(Home.locate(), caller), runs_queue=True)
    grace = conversation.pop("grace", _GRACE)
    events = Events(PiConversation(client=client, channel=channel, **conversation), taken)
    channel.serve(events.handlers, grace)
    try:
        events.close()
    finally:
        _exit_between_writes(client.home)


main()
