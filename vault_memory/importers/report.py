"""What an import did, or would do."""

from dataclasses import dataclass, field
from typing import Literal

from vault_memory.importers.items import Skipped

Kind = Literal["entry", "attachment", "skill", "standing", "setting"]
Change = Literal["added", "updated", "conflict"]


@dataclass(frozen=True)
class Imported:
    kind: Kind
    source: str
    path: str  # relative to the vault, or config.toml
    remark: str | None = None
    change: Change = "added"  # a conflict is a file that was edited on both sides; `path` is the new copy
    masked: bool = False  # it holds a suspected secret, so it is on disk and not in the commit


@dataclass
class ImportReport:
    imported: list[Imported] = field(default_factory=list)
    conversations: int = 0
    unchanged: int = 0  # items that an earlier import took, whatever has become of them since
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    commit: str | None = None
