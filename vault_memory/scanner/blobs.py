"""Streams git's blobs in blocks, so that a large one is never held whole."""

from __future__ import annotations

import os
from contextlib import contextmanager

from vault_memory.base.errors import VaultError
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
    with running_git(*_STREAMING, "--no-replace-objects", "cat-file", "--batch", env=env) as (
        requests,
        output,
    ):
        for name in names:
            requests.write(os.fsencode(name) + b"\n")
            if not (header := output.readline().split()):
                raise _unreadable()
            if header[-1].isdigit():
                blocks = _blocks(output, int(header[-1]))
                yield name, blocks
                for _unread in blocks:
                    pass


@contextmanager
def running_git(
    *arguments: str, env: Mapping[str, str] | None = None
) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Start git, and give its input and output. Importing `subprocess` would slow the hook by a fifth."""
    (its_input, to_git), (from_git, its_output) = os.pipe(), os.pipe()
    with os.fdopen(to_git, "wb", buffering=0) as requests, os.fdopen(from_git, "rb") as output:
        pipes = [(os.POSIX_SPAWN_DUP2, its_input, 0), (os.POSIX_SPAWN_DUP2, its_output, 1)]
        try:
            process = os.posix_spawnp("git", ["git", *arguments], env or os.environ, file_actions=pipes)
        finally:
            os.close(its_input)
            os.close(its_output)
        try:
            yield requests, output
        finally:
            requests.close()
            output.close()
            _, status = os.waitpid(process, 0)
    if status:
        raise _unreadable()


def _blocks(output: IO[bytes], size: int) -> Iterator[bytes]:
    for start in range(0, size, BLOCK):
        yield output.read(min(BLOCK, size - start))
    if output.read(1) != b"\n":
        raise _unreadable()


def _unreadable() -> VaultError:
    return VaultError("git could not read the repository, so it was not scanned. Run `vault-memory doctor`.")
