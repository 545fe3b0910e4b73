"""Answering questions from the caches, which are refreshed first and rebuilt when damaged."""

import shutil
import sqlite3
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from vault_memory.base.dates import now
from vault_memory.base.paths import VaultPaths
from vault_memory.base.process import BusyError, locked
from vault_memory.base.progress import Progress
from vault_memory.scanner import RULES_VERSION
from vault_memory.scanner.guard import Guard
from vault_memory.search.index import DamagedIndexError, Meaning, Record, SearchIndex
from vault_memory.store.format.entry import Entry, Hit
from vault_memory.store.format.layout import project_of
from vault_memory.store.format.skill_file import Skill
from vault_memory.store.read.catalog import EVERYTHING, Catalog, Scope
from vault_memory.store.read.refresh import CatalogRefresh
from vault_memory.store.watcher import Watcher
from vault_memory.store.worktree import WorkTree

T = TypeVar("T")

# Raise this when the loader would make something else of an unchanged file.
LOADER_VERSION = 8
_LOCK_TIMEOUT_S = 60.0


@dataclass(frozen=True)
class View:
    """The vault as it was when the question was put."""

    catalog: Catalog
    _index: SearchIndex
    _skill_index: SearchIndex  # apart, so that long procedures don't skew the ranking of short notes
    _progress: Progress
    # One question may search many times, and the catalog cannot change meanwhile.
    _keys: dict[Scope, set[int]] = field(default_factory=dict)

    def search(self, query: str, scope: Scope, limit: int, near: Meaning | None = None) -> list[Hit]:
        matches = dict(
            self._level_index.search(
                query, among=self._among(scope), limit=limit, now=now().astimezone(), near=near
            )
        )
        return [Hit(entry, matches[key]) for key, entry, _ in self.catalog.by_keys(matches)]

    def related(self, text: str, scope: Scope, limit: int) -> list[Entry]:
        """The entries that share most with a text of any length."""
        matches = self._level_index.related(text, among=self._among(scope), limit=limit)
        return [entry for _, entry, _ in self.catalog.by_keys(match.key for match in matches)]

    def search_skills(self, query: str, projects: Collection[str | None] | None, limit: int) -> list[Skill]:
        """The best matches first. In `projects` None stands for global; without it, all are searched."""
        paths = self.catalog.skill_keys()
        among = {key for key, path in paths.items() if projects is None or project_of(path) in projects}
        if not among:
            return []
        self._skill_index.reconcile(set(paths), self._skill_records)
        matches = self._skill_index.search(query, among=among, limit=limit, now=now().astimezone())
        return self.catalog.skills(match.key for match in matches)

    def update_index(self) -> None:
        """Bring the entries' index level with the catalog. The skills' is updated when it is searched."""
        self._index.reconcile(self.keys(), self._records)

    def keys(self, scope: Scope = EVERYTHING) -> set[int]:
        if scope not in self._keys:
            self._keys[scope] = self.catalog.keys(scope)
        return self._keys[scope]

    @cached_property
    def _level_index(self) -> SearchIndex:
        self.update_index()
        return self._index

    def _among(self, scope: Scope) -> set[int] | None:
        return None if scope == EVERYTHING else self.keys(scope)

    def _records(self, keys: Collection[int]) -> Iterator[Record]:
        for key, entry, labels, names in self.catalog.for_index(self._progress(keys, "Indexing")):
            yield Record(key, entry.text, labels, entry.created, entry.updated, entry.session, names)

    def _skill_records(self, keys: Collection[int]) -> Iterator[Record]:
        for key, skill in zip(keys, self.catalog.skills(keys), strict=True):
            yield Record(key, skill.body, skill.labels, skill.created, skill.updated, None)


class Reader:
    def __init__(self, vault: VaultPaths, progress: Progress) -> None:
        self._vault = vault
        self._progress = progress
        self._tree = WorkTree(vault.root)
        self._catalog_path = vault.catalog
        self._index = SearchIndex(vault.index)
        self._skill_index = SearchIndex(vault.skill_index)
        self.vectors = vault.vectors  # the folder of search by meaning
        self._watcher = Watcher(vault.root)
        self._turn = threading.Lock()

    def read(self, question: Callable[[View], T], guard: Guard, only: Collection[str] | None = None) -> T:
        """Refresh, then ask. With `only`, every other file is trusted to be as last seen."""
        # A process in another locale reads other names from the same bytes.
        stamp = f"{LOADER_VERSION} {RULES_VERSION} {sys.getfilesystemencoding()} {sorted(guard.allowed)}"

        def ask(catalog: Catalog, index: SearchIndex, skill_index: SearchIndex) -> T:
            with closing(catalog):
                self._refresh(CatalogRefresh(self._tree, catalog, guard, self._progress), only)
                return question(View(catalog, index, skill_index, self._progress))

        with self._turn:
            try:
                with locked(self._vault.cache_lock, _LOCK_TIMEOUT_S):
                    try:
                        return ask(Catalog(self._catalog_path, stamp), self._index, self._skill_index)
                    except (sqlite3.DatabaseError, DamagedIndexError):
                        self._erase()
                        return ask(Catalog(self._catalog_path, stamp), self._index, self._skill_index)
            except (OSError, sqlite3.OperationalError, DamagedIndexError, BusyError):
                # A full or read-only disk makes reading slower, and no less right.
                try:
                    return ask(Catalog(None, stamp), SearchIndex(None), SearchIndex(None))
                finally:
                    self._watcher.stop()  # the catalog on disk has missed what we just saw

    def erase(self, *, keep_vectors: bool = False) -> None:
        """Delete the caches, with every text that they ever held. The next question rebuilds them."""
        with self._turn, locked(self._vault.cache_lock, _LOCK_TIMEOUT_S):
            self._erase()
            if not keep_vectors:
                shutil.rmtree(self.vectors, ignore_errors=True)

    def _refresh(self, sweep: CatalogRefresh, only: Collection[str] | None) -> None:
        try:
            if only is None and (changed := self._watcher.changes()) is not None:
                only = [path for path in changed if not self._tree.skips(path)]
            if only is None or sweep.catalog.is_new:
                self._watcher.restart()
                sweep.everything(self._watcher.follow)
            else:
                sweep.only(only)
        except BaseException:
            self._watcher.stop()  # its events were taken and not acted on
            raise

    def _erase(self) -> None:
        self._index.clear()
        self._skill_index.clear()
        for path in self._vault.state.glob(f"{self._catalog_path.name}*"):
            path.unlink()
