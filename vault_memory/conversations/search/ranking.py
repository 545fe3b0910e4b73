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
from vault_memory.conversations.database.fts import IndexedMessage
from vault_memory.conversations.database.schema import STRIDE
from vault_memory.conversations.search.query_terms import QueryTerm, QueryTerms

SATURATION = 1.0  # BM25's k1
REPETITION = 0.7  # a word's count is raised to this power
INFLECTED = 0.8  # the count of a word that a message has only in another inflection
ORDINARY_LENGTH = 50  # in terms; the counts of a longer message are scaled down to this length
PROXIMITY = 3.0  # the factor for a word that stands near the one before it in the query
CONTEXT = {-3: 0.1, -2: 0.25, -1: 0.25, 1: 0.2, 2: 0.15}  # weight of a word so many turns away
QUESTION = 0.8  # weight of a question's word in the reply to it
CONVERSATION = 0.4  # weight of a word anywhere in the conversation
PERIOD_WEIGHT, PERIOD_FACTOR = 4.0, 1.5
RECENCY = 0.03

# Some messages are likelier than others to contain an answer: "ok, thanks" has none.
LENGTH_POWER, FULL_LENGTH = 0.2, 20  # a power of the length in terms, up to so many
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
    frequencies = [
        _frequencies(term, counts, texts)
        for term, counts in zip(terms.words, _counts(terms, texts), strict=True)
    ]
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
    """Sum the weights of each message's own words. With enough candidates, words add no new ones."""
    evidence: list[tuple[float, Set[int]]] = [(term.weight, term.exact) for term in terms.words]
    evidence += ((term.weight * term.variant_weight, term.by_variant) for term in terms.words)
    evidence.append((PERIOD_WEIGHT, terms.period))
    scores: dict[int, float] = {}
    for weight, messages in sorted(evidence, key=lambda pair: -pair[0]):
        for message in scores.keys() & messages:
            scores[message] += weight
        if len(scores) < _ACCUMULATORS:
            fresh = (messages if scope.only is None else messages & scope.only) - scores.keys() - scope.never
            recency = scope.recency
            scores |= {m: weight + RECENCY * recency[m // STRIDE] for m in fresh if m // STRIDE in recency}
    if len(scores) > _SHORTLIST:  # long messages hold every word, and would crowd out the rest
        with_rare_word = {m for term in terms.words if len(term.exact) <= _RARE for m in term.exact}
        for mark, factor in _SIZE_FACTORS.items():
            for message in (scores.keys() & fts.with_any(db, [(mark,)])) - with_rare_word:
                scores[message] *= factor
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


def _counts(terms: QueryTerms, texts: Mapping[int, IndexedMessage]) -> list[dict[int, float]]:
    """Return, for each word of the query, its weighted count in each message that has it."""
    counts = [
        {
            m: math.pow(texts[m].terms.count(f" {term.term} ") or INFLECTED, REPETITION)
            for m in texts.keys() & term.exact
        }
        | dict.fromkeys(texts.keys() & term.by_variant, term.variant_weight)
        for term in terms.words
    ]
    for (previous, term), by_message in zip(pairwise(terms.words), counts[1:], strict=True):
        for message in _close_together(previous, term, texts):
            by_message[message] *= PROXIMITY
    return counts


def _close_together(first: QueryTerm, second: QueryTerm, texts: Mapping[int, IndexedMessage]) -> list[int]:
    """Return the messages that have the two words near each other, in either order."""
    with_both = texts.keys() & first.exact & second.exact
    if not with_both:
        return []
    one, other = re.escape(first.term), re.escape(second.term)
    pattern = re.compile(f" {one}{_NEAR}{other} | {other}{_NEAR}{one} ")
    return [message for message in with_both if pattern.search(texts[message].terms)]


def _frequencies(
    term: QueryTerm, counts: Mapping[int, float], texts: Mapping[int, IndexedMessage]
) -> dict[int, float]:
    """Return BM25's term frequency of one word in each message, with its neighbours' mixed in.

    Long replies contain every word and are next to every question, so a message's length divides both
    what it gives to its neighbours and what it takes from them. A rare word is not there by chance, so
    its divisor is at most the number of messages that have it.
    """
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
