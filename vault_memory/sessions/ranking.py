"""Ranks messages by BM25, reading each one together with the turns around it.

Scoring every match would take as long as FTS5's own ranking. So sets of ids pick a shortlist,
and only that is read from the index and scored in full.
"""

import heapq
import math
import sqlite3
from collections.abc import Mapping, Set
from dataclasses import dataclass
from statistics import median

from vault_memory.search import analysis
from vault_memory.sessions import words
from vault_memory.sessions.clues import Clue, Clues
from vault_memory.sessions.database import STRIDE
from vault_memory.sessions.words import Analysed

SATURATION = 1.2  # BM25's k1
LENGTH_EFFECT = 0.4  # BM25's b
REPETITION = 0.3
CONTEXT = {-2: 0.22, -1: 0.25, 1: 0.1, 2: 0.1}  # what a word is worth so many turns away
ASKER_KEEPS, REPLY_GAINS = 0.5, 0.7  # a question's words mostly describe its answer
REQUEST_GAINS = 0.35  # so do those of a short message that draws one twice as long
CONVERSATION = 0.35  # what a word is worth anywhere in the conversation
PERIOD_WEIGHT, PERIOD_FACTOR = 4.0, 1.5
FRESHNESS = 0.03

# Some messages are likelier than others to hold an answer: "ok, thanks" holds none.
SUBSTANCE, AMPLE_LENGTH = 0.1, 60  # a power of the length in terms, up to so many
FIRST_HAND_FACTOR = 1.1
DATED_FACTOR, WHEN_FACTOR = 1.1, 1.4
LABEL_FACTOR = 1.4

_ACCUMULATORS = 1000
_SEEDS = 250
_SHORTLIST = 60
_SIZE_FACTORS = {"#long": 0.7, "#huge": 0.4}
_FIRST_PERSON = (" i ", " my ", " we ", " our ")
_TIME_WORDS = "yesterday today tonight tomorrow ago last next recently since weekend week month year"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_TIMES = [f" {term} " for term in analysis.words(f"{_TIME_WORDS} {_WEEKDAYS}")]


@dataclass(frozen=True)
class Scope:
    """Which messages may be hits."""

    freshness: Mapping[int, float]  # of each conversation that may be searched: 0 to 1 for the newest
    only: Set[int] | None
    never: Set[int]
    replies: bool  # whether a reply may be a hit for the words of the message before it

    def __contains__(self, message: int) -> bool:
        wanted = self.only is None or message in self.only
        return wanted and message // STRIDE in self.freshness and message not in self.never


def rank(db: sqlite3.Connection, clues: Clues, scope: Scope, limit: int) -> list[tuple[int, float]]:
    """The ids and scores of the best messages."""
    shortlist = _shortlist(clues, _rough_scores(db, clues, scope), scope, limit)
    texts = words.analysed(db, {message + step for message in shortlist for step in (0, *CONTEXT)})
    if not texts:
        return []
    typical = median(text.length for text in texts.values())
    strengths = [_strengths(clue, texts, typical) for clue in clues.words]
    scores = {
        message: _relevance(message, clues, strengths)
        * _standing(texts[message], clues)
        * (1 + FRESHNESS * scope.freshness[message // STRIDE])
        for message in shortlist
        if message in texts
    }
    for message in scores:  # a reply with no word of the query goes below the message that has them
        if message - 1 in scores and not any(clue.is_in(message) for clue in clues.words):
            scores[message] = min(scores[message], 0.99 * scores[message - 1])
    return heapq.nlargest(limit, scores.items(), key=lambda pair: pair[::-1])


def _rough_scores(db: sqlite3.Connection, clues: Clues, scope: Scope) -> dict[int, float]:
    """Add up the weights of each message's own words. Once rare words have found plenty, common ones
    only add to those."""
    evidence = [(clue.weight, clue.holders) for clue in clues.words]
    evidence += ((clue.weight * clue.relative_worth, clue.relative_holders) for clue in clues.words)
    evidence.append((PERIOD_WEIGHT, clues.period))
    scores: dict[int, float] = {}
    for weight, holders in sorted(evidence, key=lambda pair: -pair[0]):
        for message in scores.keys() & holders:
            scores[message] += weight
        if len(scores) < _ACCUMULATORS:
            fresh = (holders if scope.only is None else holders & scope.only) - scores.keys() - scope.never
            ages = scope.freshness
            scores |= {m: weight + FRESHNESS * ages[m // STRIDE] for m in fresh if m // STRIDE in ages}
    if len(scores) > _SHORTLIST:  # long messages hold every word, and would crowd out the rest
        for mark, factor in _SIZE_FACTORS.items():
            for message in scores.keys() & words.holding(db, [(mark,)]):
                scores[message] *= factor
    return scores


def _shortlist(clues: Clues, rough: dict[int, float], scope: Scope, limit: int) -> set[int]:
    """The best by their own words, and the best when their surroundings count too."""
    seeds = sorted(rough, key=rough.__getitem__, reverse=True)[: _SEEDS + limit]
    replies = [message + 1 for message in seeds if scope.replies and message + 1 in scope]

    def promise(message: int) -> float:
        nearby = sum([worth * rough.get(message + step, 0) for step, worth in CONTEXT.items()])
        return rough.get(message, 0) + nearby + REPLY_GAINS / 2 * rough.get(message - 1, 0)

    size = max(_SHORTLIST, limit)
    promises = {message: promise(message) for message in {*seeds, *replies}}
    promising = sorted(promises, key=promises.__getitem__, reverse=True)[: 2 * size]
    return {
        *seeds[:limit],
        *heapq.nlargest(size, promising, key=lambda m: promises[m] + _topic(m // STRIDE, clues)),
    }


def _topic(conversation: int, clues: Clues) -> float:
    """How far the whole conversation is about the query."""
    counts = ((clue.weight, clue.count_in(conversation)) for clue in clues.words)
    return CONVERSATION * sum(weight * count / (count + 1) for weight, count in counts)


def _strengths(clue: Clue, texts: Mapping[int, Analysed], typical: float) -> dict[int, float]:
    """How strongly each message stands for one word, through its own text and its neighbours'."""
    strengths = dict.fromkeys(texts, 0.0)
    spaced = f" {clue.term} "
    for message in (texts.keys() & clue.holders) | (texts.keys() & clue.relative_holders):
        text = texts[message]
        count = text.terms.count(spaced)
        own = 1 + REPETITION * math.log(count) if count else clue.relative_worth
        own /= 1 - LENGTH_EFFECT + LENGTH_EFFECT * text.length / typical
        asked = spaced in text.asked
        strengths[message] += own * (ASKER_KEEPS if asked else 1)
        for step, worth in CONTEXT.items():
            if message - step in strengths:
                strengths[message - step] += own * worth
        if reply := texts.get(message + 1):
            requested = reply.length > 2 * text.length
            strengths[message + 1] += REPLY_GAINS if asked else REQUEST_GAINS if requested else 0
    return strengths


def _relevance(message: int, clues: Clues, strengths: list[dict[int, float]]) -> float:
    score = _topic(message // STRIDE, clues)
    for clue, strength in zip(clues.words, strengths, strict=True):
        score += clue.weight * strength[message] * (1 + SATURATION) / (strength[message] + SATURATION)
    return (score + PERIOD_WEIGHT) * PERIOD_FACTOR if message in clues.period else score


def _standing(text: Analysed, clues: Clues) -> float:
    factor = math.pow(min(text.length, AMPLE_LENGTH), SUBSTANCE)
    if any(word in text.terms for word in _FIRST_PERSON):
        factor *= FIRST_HAND_FACTOR
    if any(word in text.terms for word in _TIMES):
        factor *= WHEN_FACTOR if clues.asks_when else DATED_FACTOR
    if any(clue.term == text.label for clue in clues.words):
        factor *= LABEL_FACTOR
    return factor
