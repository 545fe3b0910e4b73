"""What a proposal is."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from vault_memory.base.errors import VaultError
from vault_memory.store.format.identity import Version


@dataclass(frozen=True, kw_only=True)
class Change:
    """One thing to decide. Its number stays the same while the others are decided."""

    number: int
    sources: tuple[Version, ...]  # as they were when it was proposed
    result: Version | None  # takes the place of the first source
    reason: str

    @property
    def kind(self) -> Literal["retire", "rewrite", "merge"]:
        return "retire" if self.result is None else "rewrite" if len(self.sources) == 1 else "merge"

    @property
    def text(self) -> str | None:
        return self.result.text if self.result else None

    @property
    def files(self) -> dict[str, bytes | None]:
        """What it makes of each path. None deletes it."""
        deleted: dict[str, bytes | None] = {source.path: None for source in self.sources}
        return deleted | ({self.result.path: self.result.data} if self.result else {})


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str
    title: str
    created: datetime
    actor: str
    session: str | None
    base: str  # the commit that it was made against
    changes: tuple[Change, ...]

    def chosen(self, numbers: Collection[int]) -> list[Change]:
        """Give the changes with these numbers, or all of them for none."""
        known = [change.number for change in self.changes]
        for number in sorted(set(numbers).difference(known)):
            raise VaultError(
                f"Proposal {self.id} has no change {number}. Still waiting: {', '.join(map(str, known))}."
            )
        return [change for change in self.changes if not numbers or change.number in numbers]
