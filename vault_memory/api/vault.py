"""The Python API."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from vault_memory.api import tools
from vault_memory.base.errors import explaining_os_errors
from vault_memory.base.paths import Home, expanded
from vault_memory.memory.entries import read
from vault_memory.memory.entries.lookup import EntrySelector
from vault_memory.memory.entries.results import Written
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Category, Entry, Hit, Target, Tier

Place = str | os.PathLike[str]


class Vault:
    """One owner's memory. It is safe to share between threads, and with other processes and editors.

    `call` returns a refusal as a result. Every other method raises `VaultError`.
    """

    def __init__(self, store: Store, caller: Caller) -> None:
        """Use `Vault.open`."""
        self._store = store
        self._caller = caller

    @classmethod
    def open(
        cls,
        home: Place | None = None,
        cwd: Place | None = None,
        *,
        project: str | None = None,
        actor: str = "python",
        session: str | None = None,
    ) -> Self:
        """Open the vault in `home`, creating it on first use.

        `cwd` picks the project, unless `project` names one. Commits record `actor` and `session`.
        """
        with explaining_os_errors():
            store = Store(Home.locate(home))
            store.prepare()
            folder = expanded(cwd or ".").absolute()
        return cls(store, Caller(actor=actor, cwd=folder, session=session, project=project))

    @property
    def path(self) -> Path:
        """The folder of Markdown files, which is a git work tree."""
        return self._store.vault.root

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Run any tool as a model would, and give its result."""
        return tools.call(self._store, self._caller, tool, {} if arguments is None else arguments)

    def add(
        self,
        content: str,
        *,
        target: Target = "memory",
        category: Category | None = None,
        failure_reason: str | None = None,
        tags: Iterable[str] = (),
        tier: Tier = "core",
    ) -> Written:
        """Save an entry as one commit. An exact duplicate changes nothing, and has no `commit`."""
        from vault_memory.memory.entries import write

        return write.add(
            self._store,
            self._caller,
            content,
            target=target,
            category=category,
            failure_reason=failure_reason,
            tags=[tags] if isinstance(tags, str) else tags or (),
            tier=tier,
        )

    def replace(self, entry_id: Place, content: str) -> Written:
        """Replace the whole text of the entry with this id or path."""
        from vault_memory.memory.entries import write

        return write.replace_text(self._store, self._caller, EntrySelector(id=os.fspath(entry_id)), content)

    def remove(self, entry_id: Place) -> Written:
        """Delete the entry with this id or path. Git history keeps its text."""
        from vault_memory.memory.entries import write

        return write.remove(self._store, self._caller, EntrySelector(id=os.fspath(entry_id)))

    def get(self, entry_id: Place) -> Entry:
        """Give the entry with this id, path, title, alias or [[wikilink]]."""
        return read.get(self._store, os.fspath(entry_id))

    def search(
        self,
        query: str,
        *,
        target: Target | None = None,
        project: str | None = None,
        global_only: bool = False,
        current_only: bool = False,
        category: Category | None = None,
        limit: int = 10,
    ) -> list[Hit]:
        """Give the best matches first, from every project unless a filter says otherwise.

        The current project and global memory rank above other projects. `current_only` leaves those out.
        """
        within = read.scope(
            self._store,
            target=target,
            project=project,
            global_only=global_only,
            category=category,
            current_of=self._caller if current_only else None,
        )
        return read.search(self._store, self._caller, query, within, limit).hits

    def entries(
        self, *, target: Target | None = None, project: str | None = None, global_only: bool = False
    ) -> list[Entry]:
        """Give the entries, oldest first."""
        within = read.scope(self._store, target=target, project=project, global_only=global_only)
        return read.entries(self._store, within).entries
