"""The search index: a folder of segments, kept equal to a set of records.

Keys are fingerprints of content, so nothing in a segment can go stale, and any set of whole segment
files is a valid index. That is why there is no manifest, journal or list of deletions to get wrong:
a record is live while the caller lists its key, and what a lost file held is simply indexed again.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from datetime import datetime
from itertools import islice
from pathlib import Path

from vault_memory.search import ranking
from vault_memory.search.query import parse
from vault_memory.search.record import Match, Record
from vault_memory.search.segment import DamagedIndexError, Row, Segment, row
from vault_memory.search.snapshot import Snapshot

__all__ = ["DamagedIndexError", "Match", "Record", "SearchIndex"]

_SUFFIX = ".seg"
_MERGE_AT = 4  # segments of one size class
_FULL = 4096  # records; larger segments are left alone, which bounds the pause of a merge
_BATCH = 4 * _FULL


class SearchIndex:
    """Callers of `reconcile` and `clear` take turns, across processes too. Searches need no lock."""

    def __init__(self, directory: Path | None) -> None:
        """With no directory, the index lives in memory."""
        self._directory = directory
        self._segments: dict[str, Segment] = {}
        self._snapshot = Snapshot([], frozenset())

    def reconcile(self, keys: Set[int], load: Callable[[Collection[int]], Iterable[Record]]) -> None:
        """Hold exactly these keys, loading only the missing ones. Raises OSError if the disk refuses."""
        self._read_directory()
        if set(self._snapshot.segments) == set(self._segments.values()) and self._snapshot.keys == keys:
            return
        live, missing = self._claim(keys)
        rows = {record.key: row(record) for record in load(missing)} if missing else {}
        retired = self._retire(live, len(rows))
        for name in retired:
            rows.update((key, self._segments[name].rows[key]) for key in live[name])
        self._add(rows)
        for name in retired:
            self._remove(name)
        self._snapshot = Snapshot(list(self._segments.values()), keys)

    def search(self, query: str, *, among: Set[int] | None, limit: int, now: datetime) -> list[Match]:
        """The best matches first. `among` names the keys that may match; None means all."""
        parsed, snapshot = parse(query), self._snapshot
        matches = ranking.search(snapshot, parsed, among, limit, now)
        if not matches and parsed.has_operators:
            return ranking.search(snapshot, parsed.plain(), among, limit, now)
        return matches

    def related(self, text: str, *, among: Set[int] | None, limit: int) -> list[Match]:
        """The records that share most with a text of any length, read as plain words."""
        return ranking.related(self._snapshot, text, among, limit)

    def clear(self) -> None:
        """Erase the index, with the text of every record that was ever in it."""
        self.close()
        for name in self._file_names():
            self._remove(name)

    def close(self) -> None:
        """Free the memory. The next `reconcile` opens the index again."""
        self._segments = {}
        self._snapshot = Snapshot([], frozenset())

    def _file_names(self) -> list[str]:
        if self._directory is None or not self._directory.is_dir():
            return []
        return sorted(path.name for path in self._directory.glob(f"*{_SUFFIX}"))

    def _read_directory(self) -> None:
        """Catch up with other processes, and delete what is torn, damaged or outdated."""
        if self._directory is None:
            return
        known, self._segments = self._segments, {}
        for name in self._file_names():
            if segment := known.get(name) or _read(self._directory / name):
                self._segments[name] = segment
            else:
                self._remove(name)

    def _claim(self, keys: Set[int]) -> tuple[dict[str, set[int]], set[int]]:
        """The live keys of each segment, and the keys in none. An interrupted merge leaves some in two."""
        missing = set(keys)
        live = {}
        for name, segment in sorted(self._segments.items(), key=lambda item: -len(item[1].rows)):
            live[name] = segment.rows.keys() & missing
            missing -= live[name]
        return live, missing

    def _retire(self, live: dict[str, set[int]], new: int) -> list[str]:
        """The segments to fold into the next one: those largely dead, and crowds of one size."""
        retired = [name for name, keys in live.items() if len(keys) < 0.75 * len(self._segments[name].rows)]
        size = new + sum(len(live[name]) for name in retired)
        classes = defaultdict(list)
        for name in live.keys() - retired:
            classes[_size_class(len(live[name]))].append(name)
        while 0 < size < _FULL and len(classes[_size_class(size)]) + 1 >= _MERGE_AT:
            crowd = classes.pop(_size_class(size))
            retired += crowd
            size += sum(len(live[name]) for name in crowd)
        return retired

    def _add(self, rows: dict[int, Row]) -> None:
        remaining = iter(rows.items())
        while batch := dict(islice(remaining, _BATCH)):
            name, segment = os.urandom(8).hex() + _SUFFIX, Segment.build(batch)
            if self._directory is not None:
                # No rename and no fsync: a torn file fails its checksum.
                self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self._directory / name).write_bytes(segment.encode())
            self._segments[name] = segment

    def _remove(self, name: str) -> None:
        self._segments.pop(name, None)
        if self._directory is not None:
            (self._directory / name).unlink(missing_ok=True)


def _read(path: Path) -> Segment | None:
    try:
        return Segment.decode(path.read_bytes())
    except OSError:
        return None


def _size_class(size: int) -> int:
    """1 to 3 records, 4 to 15, 16 to 63, and so on."""
    return (size.bit_length() + 1) // 2
