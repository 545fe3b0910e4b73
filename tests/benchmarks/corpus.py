"""The labelled corpora that the recall benchmarks share, their metrics, and the plain FTS5 baseline.

Each file is a corpus of its own, and the query is the question verbatim.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from statistics import fmean

CODING = Path(__file__).parents[1] / "data" / "coding.json"
SHARED = Path(__file__).parents[3] / "shared" / "data"  # real data that may not be redistributed

Search = Callable[[str], Sequence[str]]
"""From a question to the ids of its hits, best first."""


@dataclass(frozen=True)
class Turn:
    id: str
    role: str
    text: str  # starts with "Speaker: " where there is a speaker


@dataclass(frozen=True)
class Session:
    id: str
    date: datetime
    turns: list[Turn]


@dataclass(frozen=True)
class Fact:
    id: str
    text: str
    date: datetime
    session: str | None
    evidence: frozenset[str]


@dataclass(frozen=True)
class Question:
    text: str
    category: str
    evidence: frozenset[str]  # ids of turns


@dataclass(frozen=True)
class Corpus:
    name: str
    sessions: list[Session]
    facts: list[Fact]
    questions: list[Question]

    def relevant_facts(self, question: Question) -> frozenset[str]:
        return frozenset(fact.id for fact in self.facts if fact.evidence & question.evidence)


@dataclass(frozen=True)
class Outcome:
    """What one question found, beside what it should have."""

    found: Sequence[str]
    relevant: Collection[str]


def load(path: Path) -> Corpus:
    data = json.loads(path.read_text(encoding="utf-8"))
    sessions = [Session(s["id"], _date(s["date"]), [_turn(t) for t in s["turns"]]) for s in data["sessions"]]
    session_of = {turn.id: session.id for session in sessions for turn in session.turns}
    facts = [_fact(fact, session_of) for fact in data.get("facts", ())]
    questions = [
        Question(q["text"], str(q.get("category", "")), frozenset(q["evidence"])) for q in data["questions"]
    ]
    return Corpus(path.stem, sessions, facts, questions)


def load_sets(locomo: Path | None) -> dict[str, list[Corpus]]:
    """The coding set, and LoCoMo when its folder is given."""
    sets = {"LoCoMo": [load(path) for path in sorted(locomo.glob("*.json"))]} if locomo else {}
    return sets | {"Coding": [load(CODING)]}


def hit_at(k: int, outcomes: Iterable[Outcome]) -> float:
    """The percentage of questions with something relevant among the first k hits."""
    return 100 * fmean(any(hit in o.relevant for hit in o.found[:k]) for o in outcomes)


def recall_at(k: int, outcomes: Iterable[Outcome]) -> float:
    """The mean percentage of what is relevant that is among the first k hits."""
    return 100 * fmean(len(set(o.found[:k]) & set(o.relevant)) / len(o.relevant) for o in outcomes)


def plain_fts5(texts: Mapping[str, str], limit: int = 10) -> Search:
    """The baseline: SQLite's BM25 over Porter stems or Chinese character pairs, with the words ORed."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE texts USING fts5(id UNINDEXED, text, tokenize='porter unicode61')")
    database.executemany(
        "INSERT INTO texts VALUES (?, ?)", ((id_, _paired(text)) for id_, text in texts.items())
    )

    def search(question: str) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", _paired(question)))
        rows = database.execute("SELECT id FROM texts(?) ORDER BY rank LIMIT ?", (match, limit))
        return [row[0] for row in rows]

    return search


def _paired(text: str) -> str:
    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "

    return re.sub("[\u4e00-\u9fff]+", pairs, text)


def _date(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def _turn(turn: dict) -> Turn:
    speaker = f"{turn['speaker']}: " if turn.get("speaker") else ""
    return Turn(turn["id"], turn["role"], speaker + turn["text"])


def _fact(fact: dict, session_of: Mapping[str, str]) -> Fact:
    session = next((session_of[turn] for turn in fact["evidence"] if turn in session_of), None)
    session = fact.get("session", session)
    return Fact(fact["id"], fact["text"], _date(fact["date"]), session, frozenset(fact["evidence"]))
