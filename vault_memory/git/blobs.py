"""Reading blobs one at a time and keeping none, so that memory does not grow with the vault."""

import os
from collections.abc import Iterator
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.git import environment
from vault_memory.scanner.blobs import read_blobs
from vault_memory.scanner.contents import BLOCK

STREAM_ATTACHMENTS = "core.bigFileThreshold=512k"
"""For a git that packs. It would spend most of its time and memory seeking deltas between pictures."""


class BlobReader:
    """Reads blobs in any order, through a git process that ends when the reader is discarded."""

    def __init__(self, git_dir: Path) -> None:
        self._environment = isolated_environment(git_dir)
        self._idle: list[tuple[list[str], Iterator[tuple[str, Iterator[bytes]]]]] = []

    def blocks(self, blob: str) -> Iterator[bytes]:
        """A process that is left half way through a large blob is dropped, and is not read to the end."""
        if self._idle:
            requests, answers = self._idle.pop()
        else:
            requests = []
            answers = read_blobs(iter(lambda: requests.pop() if requests else "", ""), self._environment)
        requests.append(blob)
        if not (answer := next(answers, None)):
            raise VaultError(f"The vault's history lacks the object {blob}. Run `vault-memory doctor`.")
        last = b""
        for block in answer[1]:
            if len(block) == BLOCK:
                yield block
            else:
                last = block
        self._idle.append((requests, answers))
        yield last


def isolated_environment(git_dir: Path | str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return inherited | environment.ISOLATION | {"GIT_DIR": str(git_dir)}
