"""Dates from history, for files that state none. A clone resets a file's time but not these."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from vault_memory.git.environment import ask


def blob_id(data: bytes, object_format: str = "sha1") -> str:
    return hashlib.new(object_format, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def first_commits(work_tree: Path, blobs: Mapping[str, str]) -> Mapping[str, datetime]:
    """Given paths and their blob ids, map each committed path and blob id to when it first appeared."""
    question = "".join(f"{blob}\nHEAD:{path}\n" for path, blob in blobs.items() if "\n" not in path)
    known = ask(
        work_tree, "--git-dir=.git", "cat-file", "--batch-check=%(objecttype)", stdin=question.encode()
    )
    if "blob" not in (known or "").split("\n"):
        return {}

    log = ask(
        work_tree, "--git-dir=.git", "log", "--format=%at", "--raw", "-z", "--no-abbrev", "--no-renames"
    )
    first: dict[str, datetime] = {}
    moment = datetime.now(UTC)
    fields = iter((log or "").split("\0"))
    for field in fields:
        if field.strip().isdigit():
            moment = datetime.fromtimestamp(int(field), UTC)
        elif field.strip():
            for name in (field.split()[3], next(fields)):
                first[name] = min(moment, first.get(name, moment))
    return first
