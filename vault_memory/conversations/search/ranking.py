"""Ranks messages by BM25, reading each one together with the turns around it.

Scoring every match would take as long as FTS5's own ranking. So sets of ids pick a shortlist,
and only that is read from the index and scored in full.
"""

import heapq
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import pairwise

from vault_memory.conversations.database import fts
from vault_memory.conversations.database.fts import Analysed
from vault_memory.conversations.database.schema import STRIDE
from vault_memory.conversations.search.query_terms import QueryTerm, QueryTerms

SATURATION = 1.0  # BM25's k1
REPETITION = 0.7  # a word's count is raised to this power
INFLECTED = 0.8  # the count of a word that a message has only in another inflection
ORDINARY_LENGTH = 50  # in terms; the counts of a longer message are scaled down to this length
PROXIMITY = 3.0  # the factor for a word that stands near the one before it in the query
CONTEXT = {-3: 0.1, -2: 0.25, -1: 0.25, 1: 0.2, 2: 0.15}  # what a word is worth so many turns away
QUESTION = 0.8  # what a word of a question adds to the reply, which it describes
CONVERSATION = 0.4  # what a word is worth anywhere in the conversation
PERIOD_WEIGHT, PERIOD_FACTOR = 4.0, 1.5
FRESHNESS = 0.03

# Some messages are likelier than others to hold an answer: "ok, thanks" holds none.
SUBSTANCE, AMPLE_LENGTH = 0.2, 20  # a power of the length in terms, up to so many
FIRST_PERSON_FACTOR = 1.15

_ACCUMULATORS = 1000
_SEEDS = 150
_LEADERS = 20  # the seeds whose neighbours are candidates too
_SHORTLIST = 60
_RARE = 10  # messages with a word
_SIZE_FACTORS = {"#long": 0.6, "#huge": 0.6}  # a huge message is also a long one
_FIRST_PERSON = (" i ", " my ", " we ", " our ")
_NEAR = r" (?:\S+ ){0,2}"  # at most two terms between


@dataclass(frozen=True)
class MessageScope:
    """Which messages may be hits."""

    freshness: Mapping[int, float]  # of each conversation that may be searched: 0 to 1 for the newest
    only: Set[int] | None
    never: Set[int]
    replies: bool  # whether a reply may be a hit for the words of the message before it

    def __contains__(self, message: int) -> bool:
        wanted = self.only is None or message in self.only
        return wanted and message // STRIDE in self.freshness and message not in self.never


def rank(
    db: sqlite3.Connection, clues: QueryTerms, scope: MessageScope, limit: int
) -> list[tuple[int, float]]:
    """The ids and scores of the best messages."""
    shortlist = _shortlist(clues, _rough_scores(db, clues, scope), scope, limit)
    texts = fts.analysed(db, {message + step for message in shortlist for step in (0, *CONTEXT)})
    frequencies = [
        _frequencies(clue, counts, texts)
        for clue, counts in zip(clues.words, _counts(clues, texts), strict=True)
    ]
    scores = {
        message: _relevance(message, clues, frequencies)
        * _prior(texts[message])
        * (1 + FRESHNESS * scope.freshness[message // STRIDE])
        for message in shortlist
        if message in texts
    }
    for message in scores:  # a reply with no word of the query goes below the message that has them
        if message - 1 in scores and not any(clue.is_in(message) for clue in clues.words):
            scores[message] = min(scores[message], 0.99 * scores[message - 1])
    return heapq.nlargest(limit, scores.items(), key=lambda pair: pair[::-1])


def _rough_scores(db: sqlite3.Connection, clues: QueryTerms, scope: MessageScope) -> dict[int, float]:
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
        with_rare_word = {m for clue in clues.words if len(clue.holders) <= _RARE for m in clue.holders}
        for mark, factor in _SIZE_FACTORS.items():
            for message in (scores.keys() & fts.holding(db, [(mark,)])) - with_rare_word:
                scores[message] *= factor
    return scores


def _shortlist(clues: QueryTerms, rough: dict[int, float], scope: MessageScope, limit: int) -> set[int]:
    """The best by their own words, and the best when their surroundings count too."""
    seeds = sorted(rough, key=rough.__getitem__, reverse=True)[: _SEEDS + limit]
    replies = [message + 1 for message in seeds if scope.replies and message + 1 in scope]
    neighbours = {message - step for message in seeds[:_LEADERS] for step in CONTEXT}
    neighbours = {m for m in neighbours if m in scope and any(clue.is_in(m) for clue in clues.words)}

    def promise(message: int) -> float:
        nearby = sum([worth * rough.get(message + step, 0) for step, worth in CONTEXT.items()])
        return rough.get(message, 0) + nearby + QUESTION / 2 * rough.get(message - 1, 0)

    size = max(_SHORTLIST, limit)
    promises = {message: promise(message) for message in {*seeds, *replies, *neighbours}}
    promising = sorted(promises, key=promises.__getitem__, reverse=True)[: 2 * size]
    return {
        *seeds[:limit],
        *heapq.nlargest(size, promising, key=lambda m: promises[m] + _topic(m // STRIDE, clues)),
    }


def _topic(conversation: int, clues: QueryTerms) -> float:
    """How far the whole conversation is about the query."""
    counts = ((clue.weight, clue.count_in(conversation)) for clue in clues.words)
    return CONVERSATION * sum(weight * count / (count + 1) for weight, count in counts)


def _counts(clues: QueryTerms, texts: Mapping[int, Analysed]) -> list[dict[int, float]]:
    """For each word of the query, its weighted count in each message that has it."""
    counts = [
        {
            m: math.pow(texts[m].terms.count(f" {clue.term} ") or INFLECTED, REPETITION)
            for m in texts.keys() & clue.holders
        }
        | dict.fromkeys(texts.keys() & clue.relative_holders, clue.relative_worth)
        for clue in clues.words
    ]
    for (previous, clue), by_message in zip(pairwise(clues.words), counts[1:], strict=True):
        for message in _close_together(previous, clue, texts):
            by_message[message] *= PROXIMITY
    return counts


def _close_together(first: QueryTerm, second: QueryTerm, texts: Mapping[int, Analysed]) -> list[int]:
    """The messages that have the two words near each other, in either order."""
    with_both = texts.keys() & first.holders & second.holders
    if not with_both:
        return []
    one, other = re.escape(first.term), re.escape(second.term)
    pattern = re.compile(f" {one}{_NEAR}{other} | {other}{_NEAR}{one} ")
    return [message for message in with_both if pattern.search(texts[message].terms)]


def _frequencies(
    clue: QueryTerm, counts: Mapping[int, float], texts: Mapping[int, Analysed]
) -> dict[int, float]:
    """BM25's term frequency of one word in each message, with its neighbours' mixed in.

    Long replies hold every word, and stand beside every question. So a message's length dilutes
    both what it gives to its neighbours and what it takes from them. A rare word is not there by
    chance, so it is diluted by no more than the number of messages that have it.
    """
    own = {m: count / min(_dilution(texts[m]), len(clue.in_order)) for m, count in counts.items()}
    borrowed: dict[int, float] = defaultdict(float)
    for message, frequency in own.items():
        for step, worth in CONTEXT.items():
            borrowed[message - step] += worth * frequency
        if f" {clue.term} " in texts[message].asked:
            borrowed[message + 1] += QUESTION * frequency
    return own | {m: own.get(m, 0) + borrowed[m] / _dilution(texts[m]) for m in texts.keys() & borrowed}


def _dilution(text: Analysed) -> float:
    return max(1, text.length / ORDINARY_LENGTH)


def _relevance(message: int, clues: QueryTerms, frequencies: list[dict[int, float]]) -> float:
    score = _topic(message // STRIDE, clues)
    for clue, by_message in zip(clues.words, frequencies, strict=True):
        frequency = by_message.get(message, 0)
        score += clue.weight * frequency * (1 + SATURATION) / (frequency + SATURATION)
    return (score + PERIOD_WEIGHT) * PERIOD_FACTOR if message in clues.period else score


def _prior(text: Analysed) -> float:
    """How likely a message is to hold an answer, whatever the query."""
    substance = math.pow(min(text.length, AMPLE_LENGTH), SUBSTANCE)
    return substance * (FIRST_PERSON_FACTOR if any(word in text.terms for word in _FIRST_PERSON) else 1)
