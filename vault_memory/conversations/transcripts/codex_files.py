"""What Codex keeps about a conversation outside its first transcript."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from vault_memory.conversations.transcripts import jsonl
from vault_memory.conversations.transcripts.hosts.host_reader import Title

_ROLLOUT = re.compile(r"rollout-[\dT-]{19}-(?P<session>[\da-f-]{36})(?:_[\da-f-]{36})?\.jsonl(?:\.zst)?")
_FOLDERS = ("sessions", "archived_sessions")


@contextmanager
def opened_whole(path: str) -> Iterator[BinaryIO]:
    """Open any host's transcript. Codex starts a new file at each rewind, and those are joined.

    The rewound turns stay, as with other hosts, so a line keeps its number as the conversation grows.
    """
    parts = _parts(Path(path))
    if len(parts) < 2:
        with jsonl.opened(path) as file:
            yield file
        return
    whole = BytesIO()
    whole.name = path
    for part in parts:
        with jsonl.opened(str(part)) as file:
            whole.writelines(line for line in file if line.endswith(b"\n"))
    whole.seek(0)
    yield whole


def title(path: str, session: str) -> Title | None:
    """Return the name that Codex shows for a conversation.

    A later part gets none, since the name may quote private text that only the first part marks as such.
    """
    name = ""
    if (home := _home(Path(path))) and "_" not in Path(path).name:
        with suppress(OSError), (home / "session_index.jsonl").open("rb") as file:
            wanted = session.encode()
            own = jsonl.lines(BytesIO(b"".join(line for line in file if wanted in line)))
            for record, _, _ in own:
                name = jsonl.string(record, "thread_name") if record.get("id") == session else name
    return Title(2, name) if name else None


def _parts(path: Path) -> list[Path]:
    """Return the conversation's transcripts, oldest first: a later one's own id grows with time."""
    name, home = _ROLLOUT.fullmatch(path.name), _home(path)
    if not name or not home:
        return []
    pattern = f"rollout-*-{name['session']}*"
    found = (part for folder in _FOLDERS for part in (home / folder).rglob(pattern))
    parts = filter(lambda part: _ROLLOUT.fullmatch(part.name) and part.is_file(), found)
    return sorted(parts, key=lambda part: part.name.partition("_")[2])


def _home(path: Path) -> Path | None:
    folders = path.parents if path.name.startswith("rollout-") else ()
    return next((folder.parent for folder in folders if folder.name in _FOLDERS), None)
