"""Checksums of the index's files. Whoosh has none, and would read a damaged file as wrong answers."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from vault_memory.search.language import analysis, stemmer

# The checksums start from this, so an index from another version fails them like a damaged one.
INDEX_FORMAT = zlib.crc32(f"6 {analysis.ANALYSER_VERSION} {stemmer.VERSION}".encode())


class Checksums:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._path = directory / "checksums"
        self._known: dict[tuple[str, int, int], int] = {}

    def verify(self) -> str | None:
        """Return the checksums, which identify the index's state. Return None if any is missing or wrong."""
        with suppress(OSError):
            if (listing := self._listing()).encode() == self._path.read_bytes():
                return listing
        return None

    def save(self) -> str:
        listing = self._listing()
        self._path.write_text(listing)  # a torn write only costs a rebuild
        return listing

    def _listing(self) -> str:
        known, self._known = self._known, {}
        with os.scandir(self._directory) as files:
            for file in files:
                if file.name.endswith((".seg", ".toc")):
                    state = (file.name, file.stat().st_size, file.stat().st_mtime_ns)
                    self._known[state] = known.get(state) or zlib.crc32(Path(file).read_bytes(), INDEX_FORMAT)
        lines = sorted(f"{name} {checksum}" for (name, *_), checksum in self._known.items())
        return "\n".join([str(INDEX_FORMAT), *lines])
