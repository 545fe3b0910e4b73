"""The results of writing entries. They are apart from `write`, which a search does not import."""

from dataclasses import dataclass

from vault_memory.base.results import WriteResult
from vault_memory.search.similarity import Relation
from vault_memory.store.format.entry import Entry


@dataclass(frozen=True)
class Usage:
    """How full one folder's core tier is."""

    chars: int
    cap: int
    entries: int  # of both tiers

    def __str__(self) -> str:
        percent = self.chars * 100 // self.cap if self.cap else 100
        return f"{percent}% — {self.chars}/{self.cap} chars"


@dataclass(frozen=True)
class Similar:
    entry: Entry
    relation: Relation


@dataclass(frozen=True, kw_only=True)
class Written(WriteResult):
    """The outcome of an add, a replace or a remove."""

    entry: Entry  # as it is now, or as it was before its removal
    usage: Usage
    similar: tuple[Similar, ...] = ()
    moved: tuple[Entry, ...] = ()  # to the extended tier, to make room
