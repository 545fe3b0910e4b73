"""Small flat dataclasses, each kept in a JSON file that several processes share."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from vault_memory.base.files import replace_file
from vault_memory.base.process import locked

R = TypeVar("R")

_LOCK_TIMEOUT_S = 2.0


def name_for(*parts: str) -> str:
    """A file name for whatever text a host or a person gave."""
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:24] + ".json"


def load(path: Path, kind: type[R]) -> R:
    """Read a record. Whatever is missing or damaged has its default, so no file can stop learning."""
    try:
        stored = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        stored = {}
    types = {key: type(default) for key, default in vars(kind()).items()}
    return kind(**{key: value for key, value in stored.items() if type(value) is types.get(key)})


def save(path: Path, record: object) -> None:
    replace_file(path, json.dumps(vars(record)).encode())


@contextmanager
def guarded(path: Path) -> Iterator[None]:
    """Keep other processes off the records in this one's folder."""
    with locked(path.with_name("lock"), _LOCK_TIMEOUT_S):
        yield


@contextmanager
def editing(path: Path, kind: type[R]) -> Iterator[R]:
    with guarded(path):
        record = load(path, kind)
        yield record
        save(path, record)


def prune(folder: Path, days: int) -> None:
    """Delete the records in the subfolders that have not changed for so long."""
    for path in folder.glob("*/*.json"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > days * 86_400:
                path.unlink()
