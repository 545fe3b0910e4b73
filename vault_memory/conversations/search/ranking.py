"""Ranks messages by BM25, reading each one together with the turns around it.

Scoring every match would take as long as FTS5's own ranking. So sets of ids pick a shortlist,
and only that is read from the index and scored in full.

Figures in brackets are the points of recall@10 that were lost without a rule, on the sets BEAM, LoCoMo and
Coding of tests/benchmarks/recall_turns.py.
"""

import heapq
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass

from vault_memory.conversations.database import fts
from vault_memory.conversations.database.fts import IndexedMessage
from vault_memory.conversations.database.schema import STRIDE
from vault_memory.conversations.search.query_terms import QueryTerm, QueryTerms

SATURATION = 1.0  # BM25's k1
REPETITION = 0.7  # a word's count is raised to this power, since repeating it adds little
INFLECTED = 0.8  # the count of a word that a message has only in another inflection
# Long replies hold every word, so their counts are scaled down to so many terms (16.7, -0.3, -1.4).
ORDINARY_LENGTH = 50
# The weight of a word so many turns away: a message seldom repeats the subject (1.2, 3.1, 2.8).
CONTEXT = {-3: 0.1, -2: 0.25, -1: 0.25, 1: 0.2, 2: 0.15}
QUESTION = 0.8  # the weight of a question's word in the reply, which has the answer (-0.7, 1.2, 0)
CONVERSATION = 0.4  # the weight of a word anywhere in the conversation (1.2, 0.1, 0.7)
PROXIMITY = 3.0  # words of the query that stand close together are likely to be its phrase (1.5, 0.2, 0)
PERIOD_WEIGHT, PERIOD_FACTOR = 4.0, 1.5  # "in March" is no filter, as people misremember (0, 1.6, 2.8)
RECENCY = 0.03  # just enough to put the newer of two equal matches first
# "ok, thanks" holds no answer, so a message gains by a power of its length, up to so many terms. That costs
# a little (-0.5, -0.2, -0.7), but earns 1.1 on LoCoMo when each sentence is sent as a message of its own.
LENGTH_POWER, FULL_LENGTH = 0.2, 20
FIRST_PERSON_FACTOR = 1.15  # people state facts and decisions with "I" and "we" (0.4, 0.2, 0.7)

_MAX_CANDIDATES = 1000  # once there are so many, commoner words only add to their scores
_SEEDS = 150  # the best candidates by their own words
_LEADERS = 20  # the seeds whose neighbours are candidates too
_SHORTLIST = 60
_RARE = 10  # a word that at most so many messages have is found even deep in a pasted log
_SIZE_FACTOR = 0.6  # for each size mark; a huge message has both
_FIRST_PERSON = (" i ", " my ", " we ", " our ")
_NEAR = r" (?:\S+ ){0,2}"  # at most two terms between


@dataclass(frozen=True)
class MessageScope:
    """Which messages may be hits."""

    recency: Mapping[int, float]  # of each conversation that may be searched: 0 to 1 for the newest
    only: Set[int] | None
    never: Set[int]
    replies: bool  # whether a reply may be a hit for the words of the message before it

    def __contains__(self, message: int) -> bool:
        wanted = self.only is None or message in self.only
        return wanted and message // STRIDE in self.recency and message not in self.never


def rank(
    db: sqlite3.Connection, terms: QueryTerms, scope: MessageScope, limit: int
) -> list[tuple[int, float]]:
    """Return the ids and scores of the best messages."""
    shortlist = _shortlist(terms, _rough_scores(db, terms, scope), scope, limit)
    texts = fts.read(db, {message + step for message in shortlist for step in (0, *CONTEXT)})
    before = [None, *terms.words]
    frequencies = [_frequencies(term, before[place], texts) for place, term in enumerate(terms.words)]
    scores = {
        message: _relevance(message, terms, frequencies)
        * _prior(texts[message])
        * (1 + RECENCY * scope.recency[message // STRIDE])
        for message in shortlist
        if message in texts
    }
    for message in scores:  # a reply with no word of the query goes below the message that has them
        if message - 1 in scores and not any(term.is_in(message) for term in terms.words):
            scores[message] = min(scores[message], 0.99 * scores[message - 1])
    return heapq.nlargest(limit, scores.items(), key=lambda pair: pair[::-1])


def _rough_scores(db: sqlite3.Connection, terms: QueryTerms, scope: MessageScope) -> dict[int, float]:
    """Sum the weights of each message's own words, rarest first."""
    evidence: list[tuple[float, Set[int]]] = [(term.weight, term.exact) for term in terms.words]
    evidence += ((term.weight * term.variant_weight, term.by_variant) for term in terms.words)
    evidence.append((PERIOD_WEIGHT, terms.period))
    scores: dict[int, float] = {}
    for weight, messages in sorted(evidence, key=lambda pair: -pair[0]):
        for message in scores.keys() & messages:
            scores[message] += weight
        if len(scores) < _MAX_CANDIDATES:
            fresh = (messages if scope.only is None else messages & scope.only) - scores.keys() - scope.never
            recency = scope.recency
            scores |= {m: weight + RECENCY * recency[m // STRIDE] for m in fresh if m // STRIDE in recency}
    if len(scores) > _SHORTLIST:  # long messages hold every word, and would crowd out the rest
        with_rare_word = {m for term in terms.words if len(term.exact) <= _RARE for m in term.exact}
        for mark in fts.SIZE_MARKS:
            for message in (scores.keys() & fts.with_any(db, [(mark,)])) - with_rare_word:
                scores[message] *= _SIZE_FACTOR
    return scores


def _shortlist(terms: QueryTerms, rough: dict[int, float], scope: MessageScope, limit: int) -> set[int]:
    """Return the best messages by their own words, and the best when their neighbours count too."""
    seeds = sorted(rough, key=rough.__getitem__, reverse=True)[: _SEEDS + limit]
    replies = [message + 1 for message in seeds if scope.replies and message + 1 in scope]
    neighbours = {message - step for message in seeds[:_LEADERS] for step in CONTEXT}
    neighbours = {m for m in neighbours if m in scope and any(term.is_in(m) for term in terms.words)}

    def estimate(message: int) -> float:
        nearby = sum([weight * rough.get(message + step, 0) for step, weight in CONTEXT.items()])
        return rough.get(message, 0) + nearby + QUESTION / 2 * rough.get(message - 1, 0)

    size = max(_SHORTLIST, limit)
    estimates = {message: estimate(message) for message in {*seeds, *replies, *neighbours}}
    candidates = sorted(estimates, key=estimates.__getitem__, reverse=True)[: 2 * size]
    return {
        *seeds[:limit],
        *heapq.nlargest(size, candidates, key=lambda m: estimates[m] + _topic(m // STRIDE, terms)),
    }


def _topic(conversation: int, terms: QueryTerms) -> float:
    """Score the whole conversation for the query."""
    counts = ((term.weight, term.count_in(conversation)) for term in terms.words)
    return CONVERSATION * sum(weight * count / (count + 1) for weight, count in counts)


def _close_together(first: QueryTerm, second: QueryTerm, texts: Mapping[int, IndexedMessage]) -> list[int]:
    """Return the messages that have the two words near each other, in either order."""
    with_both = texts.keys() & first.exact & second.exact
    if not with_both:
        return []
    one, other = re.escape(first.term), re.escape(second.term)
    pattern = re.compile(f" {one}{_NEAR}{other} | {other}{_NEAR}{one} ")
    return [message for message in with_both if pattern.search(texts[message].terms)]


def _frequencies(
    term: QueryTerm, previous: QueryTerm | None, texts: Mapping[int, IndexedMessage]
) -> dict[int, float]:
    """Return BM25's term frequency of one word in each message, with its neighbours' mixed in.

    Long replies contain every word and are next to every question, so a message's length divides both
    what it gives to its neighbours and what it takes from them. A rare word is not there by chance, so
    its divisor is at most the number of messages that have it.
    """
    counts = dict.fromkeys(texts.keys() & term.by_variant, term.variant_weight)
    for message in texts.keys() & term.exact:
        counts[message] = math.pow(texts[message].terms.count(f" {term.term} ") or INFLECTED, REPETITION)
    for message in _close_together(previous, term, texts) if previous else ():
        counts[message] *= PROXIMITY
    own = {m: count / min(_length_norm(texts[m]), len(term.postings)) for m, count in counts.items()}
    borrowed: dict[int, float] = defaultdict(float)
    for message, frequency in own.items():
        for step, weight in CONTEXT.items():
            borrowed[message - step] += weight * frequency
        if f" {term.term} " in texts[message].asked:
            borrowed[message + 1] += QUESTION * frequency
    return own | {m: own.get(m, 0) + borrowed[m] / _length_norm(texts[m]) for m in texts.keys() & borrowed}


def _length_norm(text: IndexedMessage) -> float:
    return max(1, text.length / ORDINARY_LENGTH)


def _relevance(message: int, terms: QueryTerms, frequencies: list[dict[int, float]]) -> float:
    score = _topic(message // STRIDE, terms)
    for term, by_message in zip(terms.words, frequencies, strict=True):
        frequency = by_message.get(message, 0)
        score += term.weight * frequency * (1 + SATURATION) / (frequency + SATURATION)
    return (score + PERIOD_WEIGHT) * PERIOD_FACTOR if message in terms.period else score


def _prior(text: IndexedMessage) -> float:
    """Return how likely a message is to contain an answer, whatever the query."""
    by_length = math.pow(min(text.length, FULL_LENGTH), LENGTH_POWER)
    return by_length * (FIRST_PERSON_FACTOR if any(word in text.terms for word in _FIRST_PERSON) else 1)
