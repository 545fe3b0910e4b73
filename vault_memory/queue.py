"""Work that waits on disk for a background run."""

from contextlib import suppress
from urllib.parse import quote

from vault_memory.files import replace_file
from vault_memory.paths import Home


def request_consolidation(home: Home, folder: str) -> None:
    """Note that a folder's core tier overflowed. Asking again while one waits changes nothing."""
    request = home.data / "queue" / "consolidate" / quote(folder, safe="")[-200:]
    with suppress(OSError):  # the write that asks has already succeeded, and the next overflow asks again
        if not request.exists():
            replace_file(request, folder.encode())
