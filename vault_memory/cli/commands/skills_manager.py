"""What the interactive skills manager shows and does, apart from the terminal."""

from collections.abc import Callable

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.memory.skills import read, write
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.skill_file import Skill


class Manager:
    def __init__(self, store: Store, caller: Caller) -> None:
        self._store, self._caller = store, caller
        self._query = ""
        self.project = read.scopes_of(store, caller)[-1]
        self.skills = self.shown = read.listed(store)
        self.position = 0
        self.marked: set[str] = set()  # paths
        self.notice = ""

    @property
    def current(self) -> Skill | None:
        return self.shown[self.position] if self.shown else None

    @property
    def chosen(self) -> list[Skill]:
        """What an action applies to: the marked skills, or else the one under the cursor."""
        marked = [skill for skill in self.skills if skill.path in self.marked]
        return marked or self.shown[self.position : self.position + 1]

    def search(self, query: str) -> None:
        """Show the skills whose id or description holds what is typed so far, then the index's matches."""
        self._query = query = query.strip()[: limits.QUERY_CHARS]
        typed = query.casefold().split()
        found = [s for s in self.skills if all(word in f"{s.id} {s.labels}".casefold() for word in typed)]
        if query:
            found += read.search(self._store, query, None, len(self.skills) + 1)
        self.shown = list({skill.path: skill for skill in found}.values())
        self.position = 0

    def step(self, rows: int) -> None:
        self.position = max(0, min(self.position + rows, len(self.shown) - 1))

    def mark(self) -> None:
        if self.current:
            self.marked ^= {self.current.path}
            self.step(1)

    def mark_all(self) -> None:
        shown = {skill.path for skill in self.shown}
        self.marked = set() if shown <= self.marked else self.marked | shown

    def move(self, scope: str) -> None:
        self._apply("Moved", lambda path: write.move(self._store, self._caller, path, scope))

    def delete(self) -> None:
        self._apply("Deleted", lambda path: write.delete(self._store, self._caller, path))

    def _apply(self, done: str, change: Callable[[str], write.Saved]) -> None:
        """Skills that are refused stay marked, and the rest go ahead."""
        changed, notes, refused = 0, [], set()
        for skill in self.chosen:
            try:
                saved = change(skill.path)
            except VaultError as error:
                notes.append(f"{skill.name}: {error}")
                refused.add(skill.path)
            else:
                changed += bool(saved.commit)
                notes += saved.warnings
        self.notice = " ".join([f"{done} {plural(changed, 'skill')}.", *notes])
        self.marked &= refused
        position, self.skills = self.position, read.listed(self._store)
        self.search(self._query)
        self.step(position)
