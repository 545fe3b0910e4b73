"""Talking to a git process whose hooks may leave jobs running in the background.

Such a job inherits git's standard error, and every other descriptor that git has. It must neither
make us wait for that pipe to close, nor keep the vault's lock if we are killed.
"""

import os
import select
import selectors
import subprocess
import sys
from threading import Thread
from typing import IO


def behind_a_shell(command: list[str], stdin: int) -> list[str]:
    """Have a shell keep its own standard input, the lock, until git ends. Git reads from `stdin` instead."""
    return ["/bin/sh", "-c", f'"$@" </dev/fd/{stdin}; exit', "sh", *command]


def communicate(process: "subprocess.Popen[bytes]", pipe: IO[bytes], stdin: bytes) -> tuple[bytes, bytes]:
    """Send `stdin` through `pipe`, and give the output and the errors as soon as git has ended."""
    if sys.platform == "win32":
        return process.communicate(stdin)
    assert process.stdout
    assert process.stderr
    output, errors = bytearray(), bytearray()
    unsent = memoryview(stdin)
    with selectors.PollSelector() as selector:
        selector.register(pipe, selectors.EVENT_WRITE)
        selector.register(process.stdout, selectors.EVENT_READ, output)
        selector.register(process.stderr, selectors.EVENT_READ, errors)
        # Hooks don't get git's standard output, so its end is git's own.
        while process.stdout in selector.get_map():
            for key, _ in selector.select():
                if key.fileobj is pipe:
                    unsent = _send(key.fd, unsent)
                    if not unsent:
                        selector.unregister(pipe)
                        pipe.close()
                elif chunk := os.read(key.fd, 2**16):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
    process.wait()
    return bytes(output), bytes(errors) + _rest_of(process.stderr)


def _send(descriptor: int, data: memoryview) -> memoryview:
    """Write as much as cannot block, and give what is left to write."""
    try:
        return data[os.write(descriptor, data[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return data[:0]


def _rest_of(pipe: IO[bytes]) -> bytes:
    """Take what is waiting. If a job still holds the pipe, leave it a reader, or SIGPIPE would end it."""
    os.set_blocking(pipe.fileno(), False)
    rest = b""
    try:
        rest = os.read(pipe.fileno(), 2**20)
        if not os.read(pipe.fileno(), 1):
            return rest
    except BlockingIOError:
        pass
    os.set_blocking(pipe.fileno(), True)
    silence = subprocess.DEVNULL
    reader = subprocess.Popen(["cat"], stdin=pipe, stdout=silence, stderr=silence, start_new_session=True)
    Thread(target=reader.wait, daemon=True).start()  # or a server would collect zombies
    return rest
