"""Cuts a long message down to the passage that a search found, or to one of its ends."""

from dataclasses import replace

from vault_memory.conversations.search.query_terms import QueryTerms
from vault_memory.search.language.passage import best_passage
from vault_memory.search.language.query import Query, Word


def weighted(query: Query, clues: QueryTerms) -> Query:
    """The query with the weights that ranking gave its words, and with the words that stood in for them."""
    if query.symbols:
        return query
    relatives = [
        Word(phrase[0], phrase[0], clue.weight * clue.relative_worth)
        for clue in clues.words
        for phrase in clue.relatives
    ]
    own = [replace(clue.word, weight=clue.weight) for clue in clues.words]
    return replace(query, words=tuple({word.term: word for word in relatives + own}.values()))


def snippet(text: str, query: Query, size: int) -> str:
    """At most `size` characters: the best passage, with an ellipsis at each end that was cut."""
    if len(text) <= size:
        return text
    start, end = best_passage(text, query, size - 2)
    return ("…" if start else "") + text[start:end].rstrip() + ("…" if end < len(text) else "")


def opening(text: str, size: int) -> str:
    return text if len(text) <= size else text[: size - 1] + "…"


def ending(text: str, size: int) -> str:
    return text if len(text) <= size else "…" + text[1 - size :]
