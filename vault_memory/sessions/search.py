"""The ranked search: from a query and filters to snippets with their neighbouring turns."""

import sqlite3
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import count
from pathlib import PurePath

from vault_memory.search.query import Query, parse
from vault_memory.sessions import clues, ranking, words
from vault_memory.sessions.database import STRIDE
from vault_memory.sessions.moments import Window
from vault_memory.sessions.privacy import project_label
from vault_memory.sessions.snippets import around, snippet

NEIGHBOUR_CHARS = 300

_SELECT = "SELECT line, role, timestamp, text FROM messages WHERE id = ?"


@dataclass(frozen=True)
class Filters:
    project: str | None = None
    role: str | None = None
    window: Window = field(default_factory=Window)


@dataclass(frozen=True)
class Said:
    """A stored message."""

    line: int | None
    role: str
    timestamp: str
    text: str


@dataclass(frozen=True)
class Hit:
    session: str
    path: str | None
    line: int | None
    role: str
    project: str | None
    timestamp: str
    text: str
    score: float
    truncated: bool
    before: Said | None
    after: Said | None


def search(db: sqlite3.Connection, text: str, filters: Filters, limit: int, snippet_chars: int) -> list[Hit]:
    """The best hits first. A query whose operators leave none is retried as plain words."""
    db.execute("BEGIN")  # one snapshot, whatever other processes write meanwhile
    with db:
        query = parse(text)
        for attempt in (query, query.plain()) if query.has_operators else (query,):
            found = clues.gather(db, attempt, datetime.now().astimezone())
            if ranked := ranking.rank(db, found, _scope(db, attempt, filters), limit):
                return [_hit(db, message, score, found, snippet_chars) for message, score in ranked]
    return []


def _scope(db: sqlite3.Connection, query: Query, filters: Filters) -> ranking.Scope:
    wanted = [words.holding(db, group) for group in query.required[: clues.MOST_WORDS]]
    if filters.role or filters.window:
        sql = "SELECT id FROM messages WHERE timestamp BETWEEN ? AND ? AND role = coalesce(?, role)"
        ends = (filters.window.first or "", filters.window.last or "~")
        wanted.append(set(words.ids(db, sql, *ends, filters.role)))
    oldest_first = _conversations(db, filters.project)
    return ranking.Scope(
        dict(zip(oldest_first, count(step=1 / max(1, len(oldest_first))), strict=False)),
        only=set.intersection(*wanted) if wanted else None,
        never=words.holding(db, query.excluded),
        replies=not filters.role,
    )


def _conversations(db: sqlite3.Connection, project: str | None) -> list[int]:
    select = "SELECT id FROM conversations WHERE excluded = 0 AND {} ORDER BY started"
    if not project:
        return words.ids(db, select.format("1"))

    @cache
    def in_project(name: str | None, cwd: str) -> bool:
        return project_label(project) in (project_label(name or ""), project_label(PurePath(cwd).name))

    db.create_function("in_project", 2, in_project)
    return words.ids(db, select.format("in_project(project, cwd)"))


def _hit(db: sqlite3.Connection, message: int, score: float, found: clues.Clues, size: int) -> Hit:
    sql = "SELECT session, path, project FROM conversations WHERE id = ?"
    session, path, project = db.execute(sql, (message // STRIDE,)).fetchone()
    line, role, timestamp, text = db.execute(_SELECT, (message,)).fetchone()
    before, after = (_neighbour(db, message, step, min(size, NEIGHBOUR_CHARS)) for step in (-1, 1))
    cut = snippet(text, found, size)
    return Hit(
        session, path, line, role, project, timestamp, cut, round(score, 4), cut != text, before, after
    )


def _neighbour(db: sqlite3.Connection, message: int, step: int, size: int) -> Said | None:
    """The end of the turn before, or the start of the turn after."""
    # A message that waits for a rebuild may hold a secret that only today's rules recognise.
    row = db.execute(f"{_SELECT} AND id NOT IN unindexed", (message + step,)).fetchone()
    if row is None:
        return None
    line, role, timestamp, text = row
    return Said(line, role, timestamp, around(text, len(text) if step < 0 else 0, size))
