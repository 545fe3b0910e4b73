"""Streams git's blobs in blocks, so that a large one is never held whole."""

from __future__ import annotations

import os
import subprocess

from vault_memory.errors import VaultError
from vault_memory.scanner.contents import BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import IO

# Without these, git itself loads a packed blob of up to 512 MB, and maps its whole pack.
_STREAMING = (
    *("-c", "core.bigFileThreshold=1m"),
    *("-c", "core.packedGitWindowSize=16m"),
    *("-c", "core.packedGitLimit=64m"),
)


def read_blobs(
    names: Iterable[str], env: Mapping[str, str] | None = None
) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Give each blob that exists, with its blocks. They can be read until the next blob is asked for."""
    command = ["git", *_STREAMING, "--no-replace-objects", "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as git:
        assert git.stdin
        assert git.stdout
        for name in names:
            git.stdin.write(os.fsencode(name) + b"\n")
            git.stdin.flush()
            if not (header := git.stdout.readline().split()):
                raise _unreadable()
            if header[-1].isdigit():
                blocks = _blocks(git.stdout, int(header[-1]))
                yield name, blocks
                for _unread in blocks:
                    pass


def _blocks(output: IO[bytes], size: int) -> Iterator[bytes]:
    for start in range(0, size, BLOCK):
        yield output.read(min(BLOCK, size - start))
    if output.read(1) != b"\n":
        raise _unreadable()


def _unreadable() -> VaultError:
    return VaultError("git could not read a stored file, so it was not scanned. Run `vault-memory doctor`.")
