"""The search index, kept equal to a set of records.

Keys are fingerprints of content, so a record is never updated: it is there or it is not.
"""

from collections.abc import Callable, Collection, Iterable, Set
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.base.files import remove_tree
from vault_memory.search.language.expansion import with_plain_retry
from vault_memory.search.language.query import parse
from vault_memory.search.ranking import rank
from vault_memory.search.ranking.meaning import Meaning
from vault_memory.search.storage.checksums import Checksums
from vault_memory.search.storage.record import DamagedIndexError, Match, Record
from vault_memory.search.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from vault_memory.search.storage.whoosh_index import WhooshIndex

__all__ = ["DamagedIndexError", "Match", "Meaning", "Record", "SearchIndex"]


class SearchIndex:
    """`reconcile` and `clear` need a lock that covers other processes too. Searches need none."""

    def __init__(self, directory: Path | None) -> None:
        """With no directory, the index lives in memory."""
        self._directory = directory
        self._checksums = Checksums(directory) if directory else None
        self._state: str | None = None
        self._engine: WhooshIndex | None = None
        self._snapshot = Snapshot([], frozenset())

    def reconcile(self, keys: Set[int], load: Callable[[Collection[int]], Iterable[Record]]) -> None:
        """Make the index hold exactly these keys, loading only the missing ones. May raise OSError."""
        engine = self._current()
        if engine.keys != keys:
            self._engine = None  # until the update has succeeded
            engine.update(engine.keys - keys, load(keys - engine.keys))
            self._engine, self._state = engine, self._checksums.save() if self._checksums else None
        if self._snapshot.segments != engine.segments or self._snapshot.keys != keys:
            self._snapshot = Snapshot(engine.segments, keys)

    def search(
        self, query: str, *, among: Set[int] | None, limit: int, now: datetime, near: Meaning | None = None
    ) -> list[Match]:
        """Return the best matches first. `among` has the keys that may match, or is None for all."""
        search = partial(rank.search, self._snapshot, among=among, limit=limit, now=now, near=near)
        return with_plain_retry(parse(query), search)[1]

    def related(self, text: str, *, among: Set[int] | None, limit: int) -> list[Match]:
        """Return the records that share most words with a text of any length."""
        return rank.related(self._snapshot, text, among, limit)

    def clear(self) -> None:
        """Erase the index, with the text of every record that was ever in it."""
        self._engine, self._snapshot = None, Snapshot([], frozenset())
        if self._directory:
            remove_tree(self._directory)

    def _current(self) -> "WhooshIndex":
        """Load the changes of other processes, or start a new index if the files are missing or damaged."""
        from vault_memory.search.storage.whoosh_index import WhooshIndex  # 60 ms, which a listing can skip

        if not (self._directory and self._checksums):
            self._engine = self._engine or WhooshIndex(None, create=True)
            return self._engine
        state = self._checksums.verify()
        if state is None:
            self.clear()
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._engine = WhooshIndex(self._directory, create=True)
            state = self._checksums.save()
        elif self._engine is None:
            self._engine = WhooshIndex(self._directory, create=False)
        elif state != self._state:
            self._engine.refresh()
        self._state = state
        return self._engine
