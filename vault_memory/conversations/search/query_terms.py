"""Turns a query into clues: the things to look for, each with the messages that have it."""

import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import datetime

from vault_memory.base.dates import timestamp
from vault_memory.base.periods import Period, named_period, possible_periods
from vault_memory.conversations.database import fts as words
from vault_memory.conversations.database.schema import span, value
from vault_memory.search.language import analysis, spelling, synonyms, word_forms
from vault_memory.search.language.query import Phrase, Query, Word
from vault_memory.search.ranking.bm25 import idf

MAX_WORDS = 48

VARIANT_WEIGHT = 0.35  # a longer or shorter form of a word, or a synonym, beside the word itself
FALLBACK_WEIGHT = 0.75  # the same or a corrected spelling, when the word itself is nowhere
META_WORD_WEIGHT = 0.3  # a word that says when or how something was said, and not what

_MAX_CORRECTIONS = 4
_MAX_RELATIVES = 8
_MAX_SYMBOLS = 4  # each costs a reading of every message
_ABOUT_TALKING = frozenset(analysis.words("discuss talk say tell mention conversation remember"))


@dataclass(frozen=True)
class QueryTerm:
    """One word of the query."""

    word: Word
    weight: float  # rarer words weigh more
    holders: set[int]
    relatives: tuple[Phrase, ...]
    relative_holders: set[int]  # they lack the word itself
    relative_worth: float
    in_order: list[int]  # the holders, or if there are none the relative ones

    @property
    def term(self) -> str:
        return self.word.term

    def is_in(self, message: int) -> bool:
        return message in self.holders or message in self.relative_holders

    def count_in(self, conversation: int) -> int:
        first, last = span(conversation)
        return bisect_right(self.in_order, last) - bisect_left(self.in_order, first)


@dataclass(frozen=True)
class QueryTerms:
    words: list[QueryTerm]
    period: set[int]  # the messages from the time that the query names


def gather(db: sqlite3.Connection, query: Query, now: datetime, ignored: Set[int]) -> QueryTerms:
    """A word that only the `ignored` messages have counts as being nowhere."""
    total = value(db, "SELECT count(*) FROM messages")
    if query.symbols:
        return QueryTerms(_symbol_clues(db, query.symbols, total, ignored), set())
    period = named_period(query.text, now)
    asides = _ABOUT_TALKING.union(analysis.terms(period.wording) if period else ())
    sequence = analysis.words(query.text)
    spoken = words.spoken_languages(db)
    clues: list[QueryTerm] = []
    corrections_left = _MAX_CORRECTIONS
    for word in query.words[:MAX_WORDS]:
        in_order = _holders(db, word, word_forms.sure_forms(word.typed, spoken))
        in_order = [message for message in in_order if message not in ignored] if ignored else in_order
        holders = set(in_order)
        relatives = (
            set()
            if word.all_parts
            else _longer_and_shorter(db, word.term) | synonyms.synonyms_of(word.term, sequence)
        )
        if not holders and corrections_left and spelling.worth_guessing(word):
            corrections_left -= 1
            relatives |= _corrections(db, word)
        loose = word_forms.loose_forms(word.typed, query.text, is_found=bool(holders))
        others = words.holding(db, [*relatives, *zip(loose)]) - holders - ignored
        word_idf = idf(len(holders or others), total)
        # A rare word must not lend its weight to a common relative.
        worth = VARIANT_WEIGHT * min(1, idf(len(others), total) / word_idf) if holders else FALLBACK_WEIGHT
        weight = word.weight * word_idf * (META_WORD_WEIGHT if word.term in asides else 1)
        if holders or others:
            in_order = in_order or sorted(others)
            clues.append(QueryTerm(word, weight, holders, tuple(sorted(relatives)), others, worth, in_order))
    return QueryTerms(clues, _during(db, period) if period else set())


def _holders(db: sqlite3.Connection, word: Word, forms: Set[str]) -> list[int]:
    """The ids, in order, of the messages that have a word or one of its inflections."""
    if word.all_parts:
        return words.holding_all(db, word.all_parts)
    return words.holding_any(db, zip({word.term, *forms}))


def _symbol_clues(
    db: sqlite3.Connection, symbols: Sequence[str], total: int, ignored: Set[int]
) -> list[QueryTerm]:
    clues = []
    for symbol in symbols[:_MAX_SYMBOLS]:
        found = [message for message in words.holding_literally(db, symbol) if message not in ignored]
        clues.append(QueryTerm(Word(symbol, symbol), idf(len(found), total), set(found), (), set(), 0, found))
    return clues


def _longer_and_shorter(db: sqlite3.Connection, term: str) -> set[Phrase]:
    """Stemming leaves `auth` and `authenticate` apart, and `music` and `musician`."""
    if len(term) < 4 or not term.isalpha():
        return set()
    longer = sorted(words.starting(db, term, 100), key=len)[:_MAX_RELATIVES]
    shorter = [term[:end] for end in range(max(4, len(term) - 4), len(term))]
    return {(form,) for form in longer + shorter if form != term}


def _corrections(db: sqlite3.Connection, word: Word) -> set[Phrase]:
    known = ["\n".join(["", *words.starting(db, letter), ""]) for letter in sorted(set(word.term[:2]))]
    guesses = spelling.guesses(word.term, known) or spelling.guesses(word.spelling, known)
    return {(term,) for term in list(guesses)[:_MAX_RELATIVES]}


def _during(db: sqlite3.Connection, period: Period) -> set[int]:
    """With no year, "in March" is the latest March in which anything was said."""
    sql = "SELECT id FROM messages WHERE timestamp >= ? AND timestamp < ?"
    for reading in possible_periods(period):
        bounds = (timestamp(moment, fixed_width=True) for moment in (reading.start, reading.end))
        if found := words.ids(db, sql, *bounds):
            return set(found)
    return set()
