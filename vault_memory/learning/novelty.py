"""Telling a new fact from one that is known, or was merely copied."""

import re
from collections.abc import Collection, Iterable

from vault_memory.base.text import canonical
from vault_memory.memory.entries import similarity
from vault_memory.search.language.analysis import content_words, words

_PHRASE = 3
_COPIED = 0.6


def resembles(text: str, other: str) -> bool:
    """Whether two texts make one statement, though one may say more."""
    return canonical(text).casefold() == canonical(other).casefold() or (
        similarity.relation(text, other) == "near-duplicate" and not _reverses(text, other)
    )


def repeats(text: str, other: str) -> bool:
    """Whether `text` says what `other` does, and next to nothing more."""
    own = set(content_words(text))
    extra = own.difference(content_words(other))
    return (
        5 * len(extra) <= len(own) and not any(word[0].isdigit() for word in extra) and resembles(text, other)
    )


def rewords(text: str, known: str, spoken: Collection[str]) -> bool:
    """Whether `text` is `known` in other words: all that it takes from the conversation, `known` has.

    `spoken` holds the conversation's words.
    """
    new, old = set(content_words(text)), set(content_words(known))
    if not new & old:
        return repeats(text, known)
    relation = similarity.relation(text, known)
    negates = relation == "contradiction" and (new <= old or old <= new)
    if negates or _reverses(text, known) or any(word in spoken for word in new - old):
        return False
    return relation == "near-duplicate" or 2 * sum(word in spoken for word in new & old) > len(old)


def rests_on(text: str, spoken: Collection[str]) -> bool:
    """Whether most of the words of `text` were spoken."""
    own = set(content_words(text))
    return 2 * sum(word in spoken for word in own) > len(own)


def copied(texts: Iterable[str], sources: Iterable[str]) -> set[str]:
    """The texts that are mostly lifted, phrase by phrase, from one of the sources."""
    wanted = {text: phrases for text in texts if (phrases := _phrases(text))}
    found: set[str] = set()
    for source in sources if wanted else ():
        present = _phrases(source)
        found.update(text for text, own in wanted.items() if len(own & present) >= _COPIED * len(own))
    return found


def _reverses(text: str, other: str) -> bool:
    """Whether two words have changed places, as in "tabs, not spaces" and "spaces, not tabs"."""
    first, second = words(text), words(other)
    shared = set(content_words(text)).intersection(second)
    one, two = ([word for word in dict.fromkeys(order) if word in shared] for order in (first, second))
    moved = [word for word, twin in zip(one, two, strict=True) if word != twin]
    alike = len(shared) > 2 or set(first) == set(second)
    return alike and len(moved) == 2 and abs(first.index(moved[0]) - first.index(moved[1])) > 1


def _phrases(text: str) -> set[tuple[str, ...]]:
    tokens = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())
    return set(zip(*(tokens[start:] for start in range(_PHRASE)), strict=False))
