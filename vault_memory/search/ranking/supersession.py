"""Puts a newer note ahead of the older one that it corrects.

The older note often matches a question better: "carts are stored in Redis" has the question's words,
and "carts moved from Redis to Postgres" has its answer. This holds only for short entries, each of which
states one thing: any long note says "now" somewhere, and shares words with many others.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vault_memory.search.language.analysis import content_words
from vault_memory.search.language.query import Query

LEADERS = 3
SHORT_CHARS = 500
RESTATED_SHARE = 0.7
VALUE_WORDS = 2
CHANGED_SHARE = 0.3
LEAST_RELEVANCE = 0.35

_ANNOUNCES_CHANGE = re.compile(
    r"\b(?:now|no longer|any ?more|instead|moved|switched|migrated|replace[ds]|changed|renamed|upgraded"
    r"|downgraded|removed|dropped|deprecated|supersede[ds]|from \S+(?: \S+)? to"
    r"|sekarang|kini|tidak lagi|(?:di|ber)?(?:pindah|ganti)|beralih|diubah|correction|koreksi)\b"
    r"|, (?:not|bukan) |现在|改为|改用|不再",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\n")
_ASKS_ABOUT_THE_PAST = re.compile(
    r"\b(?:did|was|were|had|used to|originally|previously|formerly|dulu|sebelumnya)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class RankedText:
    key: int
    text: str
    labels: str
    words: list[str]  # in order, without stop words
    updated: float
    matched: dict[int, float]  # what each word of the query scores here, by its place


def promotions(notes: Sequence[RankedText], scores: Mapping[int, float], query: Query) -> dict[int, float]:
    """New scores for the notes that succeed one of the leading notes."""
    raised: dict[int, float] = {}
    asked = {word.term for word in query.words}
    past = bool(_ASKS_ABOUT_THE_PAST.search(query.text))
    leaders = sorted(notes, key=lambda note: -scores[note.key])[:LEADERS]
    leaders = [note for note in leaders if len(note.text) <= SHORT_CHARS]
    # Oldest first, so that in a chain of corrections each passes the one before it.
    for new in sorted(notes, key=lambda note: note.updated):
        for old in leaders:
            if len(new.text) > SHORT_CHARS or _headed_differently(new, old):
                continue
            if _restates(new, old) or (not past and _announces_change(new, old, asked)):
                ahead = raised.get(old.key, scores[old.key]) * 1.001
                if ahead > raised.get(new.key, scores[new.key]):
                    raised[new.key] = ahead
    return raised


def _headed_differently(one: RankedText, other: RankedText) -> bool:
    """Two notes whose opening headings share no word are about different things."""
    first, second = (note.text.partition("\n")[0] for note in (one, other))
    both_headed = first.startswith("# ") and second.startswith("# ")
    return both_headed and set(content_words(first)).isdisjoint(content_words(second))


def _restates(new: RankedText, old: RankedText) -> bool:
    """The same statement with another value, and nothing in the query that only the older note has."""
    if new.updated <= old.updated or not new.matched.keys() >= old.matched.keys():
        return False
    shared = len(set(new.words) & set(old.words))
    rest = min(len(set(new.words)), len(set(old.words))) - shared  # of the shorter note
    return shared > 0 and (rest <= min(shared, VALUE_WORDS) or shared >= RESTATED_SHARE * (shared + rest))


def _announces_change(new: RankedText, old: RankedText, asked: set[str]) -> bool:
    """Bears on the query, and has a sentence that speaks of a change to what the older note says."""
    if new.updated < old.updated or not _ANNOUNCES_CHANGE.search(new.text):
        return False
    if new.updated == old.updated and _ANNOUNCES_CHANGE.search(old.text):
        return False
    quoted_whole = len(old.words) > 3 and asked.issuperset(old.words)
    if quoted_whole or not _nearly_as_relevant(new, old):
        return False
    changes = " ".join(filter(_ANNOUNCES_CHANGE.search, _SENTENCE_END.split(new.text)))
    shared = {word for word in content_words(changes) if word in old.words and not word.isdigit()}
    return (len(shared) > 1 and not shared <= asked) or len(shared) >= CHANGED_SHARE * len(set(old.words))


def _nearly_as_relevant(new: RankedText, old: RankedText) -> bool:
    """By score or by count: in a small vault, a word that both notes hold scores next to nothing."""
    by_score = sum(new.matched.values()) >= LEAST_RELEVANCE * sum(old.matched.values())
    return by_score or 2 * len(new.matched.keys() & old.matched.keys()) >= len(old.matched)
