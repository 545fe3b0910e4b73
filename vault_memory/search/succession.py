"""Puts a newer note ahead of the older one that it corrects.

The older note often matches a question better: "carts are stored in Redis" has the question's words,
and "carts moved from Redis to Postgres" has its answer.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vault_memory.search.query import Query

LEADERS = 3
RESTATED_SHARE = 0.5
CHANGED_SHARE = 0.3
LEAST_RELEVANCE = 0.35

_ANNOUNCES_CHANGE = re.compile(
    r"\b(?:now|no longer|any ?more|instead|moved|switched|migrated|replace[ds]|changed|renamed|upgraded"
    r"|downgraded|removed|dropped|deprecated|supersede[ds]|from \S+(?: \S+)? to)\b",
    re.IGNORECASE,
)
_ASKS_ABOUT_THE_PAST = re.compile(
    r"\b(?:did|was|were|had|used to|originally|previously|formerly)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Note:
    key: int
    text: str
    words: list[str]  # in order, without stop words
    updated: float
    matched: dict[int, float]  # what each word of the query scores here, by its place


def promotions(notes: Sequence[Note], scores: Mapping[int, float], query: Query) -> dict[int, float]:
    """New scores for the notes that succeed one of the leading notes."""
    raised: dict[int, float] = {}
    asked = {word.term for word in query.words}
    past = bool(_ASKS_ABOUT_THE_PAST.search(query.text))
    leaders = sorted(notes, key=lambda note: -scores[note.key])[:LEADERS]
    # Oldest first, so that in a chain of corrections each passes the one before it.
    for new in sorted(notes, key=lambda note: note.updated):
        for old in leaders:
            if _restates(new, old) or (not past and _announces_change(new, old, asked)):
                ahead = raised.get(old.key, scores[old.key]) * 1.001
                if ahead > raised.get(new.key, scores[new.key]):
                    raised[new.key] = ahead
    return raised


def _restates(new: Note, old: Note) -> bool:
    """Much the same words, and nothing in the query that only the older note has."""
    return (
        new.updated > old.updated
        and new.matched.keys() >= old.matched.keys()
        and _shared_share(new, old) >= RESTATED_SHARE
    )


def _announces_change(new: Note, old: Note, asked: set[str]) -> bool:
    """Speaks of a change, bears on the query, and has more in common with the older note than that."""
    if new.updated < old.updated or not _ANNOUNCES_CHANGE.search(new.text):
        return False
    if new.updated == old.updated and _ANNOUNCES_CHANGE.search(old.text):
        return False
    quoted_whole = len(old.words) > 3 and asked.issuperset(old.words)
    if quoted_whole or not _nearly_as_relevant(new, old):
        return False
    shared = {word for word in set(new.words).intersection(old.words) if not word.isdigit()}
    return (len(shared) > 1 and not shared <= asked) or _shared_share(new, old) >= CHANGED_SHARE


def _nearly_as_relevant(new: Note, old: Note) -> bool:
    """By score or by count: in a small vault, a word that both notes hold scores next to nothing."""
    by_score = sum(new.matched.values()) >= LEAST_RELEVANCE * sum(old.matched.values())
    return by_score or 2 * len(new.matched.keys() & old.matched.keys()) >= len(old.matched)


def _shared_share(a: Note, b: Note) -> float:
    """How much of the shorter note is also in the longer."""
    ours, theirs = set(a.words), set(b.words)
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))
