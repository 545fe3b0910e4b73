"""The values that the rest of the package talks about."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Literal, get_args

Target = Literal["memory", "user", "project", "failure"]
Tier = Literal["core", "extended"]
Category = Literal["failure", "correction", "insight", "preference", "convention", "tool-quirk"]

TARGETS: tuple[Target, ...] = get_args(Target)
TIERS: tuple[Tier, ...] = get_args(Tier)
CATEGORIES: tuple[Category, ...] = get_args(Category)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One memory. `path` is relative to the vault, and alone gives `target`, `project` and `tier`."""

    id: str
    path: str
    text: str
    target: Target
    project: str | None
    tier: Tier
    created: datetime
    updated: datetime
    category: Category | None = None
    title: str | None = None
    tags: tuple[str, ...] = ()
    pinned: bool = False
    source: str | None = None
    session: str | None = None
    failure_reason: str | None = None
    conflict_of: str | None = None
    aliases: tuple[str, ...] = ()
    properties: tuple[tuple[str, str], ...] = ()  # the other front matter, as names and one-line values
    masked: bool = False  # a suspected secret is masked here, so this is not what the file says


@dataclass(frozen=True)
class Hit:
    """A search result. Scores compare only within one search."""

    entry: Entry
    score: float


@dataclass(frozen=True)
class Problem:
    """Something wrong with a file. A withheld file is kept from search, prompts and automatic commits.

    A masked note is withheld from commits only. It is served, without its suspected secrets.
    """

    path: str
    line: int
    rule: str
    message: str
    withheld: bool = True
    masked: bool = False

    def __str__(self) -> str:
        severity = "masked" if self.masked else "withheld" if self.withheld else "warning"
        return f"{self.path}:{self.line}: {severity} ({self.rule}): {self.message}"

    @property
    def with_remedy(self) -> str:
        return f"{self} `vault-memory edit {self.path}` opens the file."


def now() -> datetime:
    """The present, as precise as it is stored."""
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


def timestamp(moment: datetime) -> str:
    """Spell a moment as files and results do. Milliseconds keep quick writes in order."""
    precision = "milliseconds" if moment.microsecond else "seconds"
    return moment.astimezone(UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def day(moment: datetime) -> str:
    """The local day of a moment, as people and models are shown it."""
    return _local_date(moment).isoformat()


def age(moment: datetime) -> str:
    """Say how long ago a moment was, such as "200 days ago"."""
    days = (_local_date(now()) - _local_date(moment)).days
    if days < 1:
        return "today"
    if days < 730:
        return "1 day ago" if days == 1 else f"{days} days ago"
    return f"{days // 365} years ago"


def _local_date(moment: datetime) -> date:
    # A date that was written without a time is read as midnight in UTC, and is the same day everywhere.
    if moment.timetz() == time(tzinfo=UTC):
        return moment.date()
    try:
        return moment.astimezone().date()
    except (OverflowError, ValueError, OSError):  # the years 1 and 9999 have no local form
        return moment.date()
