"""Keeping large files on disk until they are committed, so that memory does not grow with their number."""

import shutil
from hashlib import sha256
from pathlib import Path

from vault_memory.git.repository import Repository

Content = bytes | Path
"""A file's bytes, or where they wait. Equal bytes give equal contents."""

_LARGE = 2**18


def hold(repository: Repository, data: bytes | None) -> Content | None:
    """Use it only under the vault's write lock, whose next holder clears the spool."""
    if data is None or len(data) < _LARGE:
        return data
    file = _folder(repository) / sha256(data).hexdigest()
    if not file.exists():
        file.parent.mkdir(mode=0o700, exist_ok=True)
        draft = file.with_suffix(".draft")
        draft.write_bytes(data)
        draft.replace(file)
    return file


def read(content: Content | None) -> bytes | None:
    return content.read_bytes() if isinstance(content, Path) else content


def digest(content: Content | None) -> str | None:
    if content is None:
        return None
    return content.name if isinstance(content, Path) else sha256(content).hexdigest()


def clear(repository: Repository) -> None:
    shutil.rmtree(_folder(repository), ignore_errors=True)


def _folder(repository: Repository) -> Path:
    return repository.state.spool
