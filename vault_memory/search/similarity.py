"""Decides whether one text repeats, contradicts or supersedes another.

Every feature that compares two statements asks here, so that they all agree. The rules use words alone,
and tests/data/text_pairs.json holds the labelled pairs that they must get right.
"""

import re
from collections.abc import Collection, Iterable, Set
from typing import Literal

from vault_memory.base.text import canonical, sentences
from vault_memory.search.language.analysis import content_words, words
from vault_memory.search.language.english import STOP_WORDS

Relation = Literal["near-duplicate", "contradiction"]

_MOSTLY_KEPT = 0.5
_SAME_STATEMENT = 0.6  # Dice coefficient of two texts' key words
_RESTATED_SHARE = 0.7  # of the shorter answer's words
_VALUE_WORDS = 2  # the length of a value such as "PostgreSQL 16"
_CHANGED_SHARE = 0.3  # of the shorter text's words, which an announced change must mention
_COPIED_SHARE = 0.6  # of a text's trigrams

_NEGATIONS = frozenset(words("not no never without avoid stop"))
_FILLER = frozenset(words(" ".join(STOP_WORDS) + " always now instead longer")) | _NEGATIONS
_COMMUTATIVE = frozenset(words("and or is are was were a an the"))  # "A and B" is also "B and A"
_CHANGE_WORDS = re.compile(
    r"\b(?:now|no longer|any ?more|instead|actually|correction|wrong|from(?= \S+(?: \S+)? to\b)"
    r"|moved|switched|migrated|replace[ds]|changed|renamed|upgraded|downgraded|removed|dropped|deprecated"
    r"|supersede[ds]|(?:mov|switch|migrat|chang|renam|upgrad|downgrad)(?:e|es|ing)? to"
    r"|sekarang|kini|tidak lagi|(?:di|ber)?(?:pindah|ganti)|beralih|diubah|koreksi)\b"
    r"|, (?:not|bukan) |现在|改为|改用|不再",
    re.IGNORECASE,
)


def relation(one: str, other: str) -> Relation | None:
    """Return how two texts relate, or None if they are different statements. Their order does not matter."""
    first, second = _key_words(one), _key_words(other)
    shared = len(first & second)
    if not shared:
        return None
    overlap = 2 * shared / (len(first) + len(second))
    contained = shared >= 2 and shared >= 0.9 * min(len(first), len(second)) and overlap >= 0.4
    # The same statement with another value in it: 2 spaces and 4 spaces, Berlin and New York.
    differences = sorted((len(first - second), len(second - first)))
    if overlap >= 0.5 and (differences in ([1, 1], [1, 2]) or _numbers_differ(first, second)):
        return "contradiction"
    if overlap < _SAME_STATEMENT and not contained:
        return None
    return "contradiction" if _one_is_negated(one, other) or _swaps_words(one, other) else "near-duplicate"


def relation_of_paraphrases(one: str, other: str) -> Relation:
    """Return how two texts relate that an embedding model found to be close.

    Such a model also places a statement next to its negation, and next to itself with other numbers.
    """
    differ = _one_is_negated(one, other) or _numbers_differ(set(words(one)), set(words(other)))
    return "contradiction" if differ or _swaps_words(one, other) else "near-duplicate"


def resembles(text: str, other: str) -> bool:
    """Return whether two texts make the same statement, though one may say more."""
    is_same = canonical(text).casefold() == canonical(other).casefold()
    return is_same or relation(text, other) == "near-duplicate"


def repeats(text: str, other: str) -> bool:
    """Return whether `text` says what `other` says, and almost nothing more."""
    own = set(content_words(text))
    extra = own.difference(content_words(other))
    return 5 * len(extra) <= len(own) and not _has_number(extra) and resembles(text, other)


def rewords(text: str, known: str, source_words: Collection[str]) -> bool:
    """Return whether `text` only restates `known`.

    `text` was written from a source, such as a conversation. It is new if it takes any of the source's
    words that `known` lacks; its other words are the writer's own phrasing.
    """
    new, old = set(content_words(text)), set(content_words(known))
    if not new & old:
        return repeats(text, known)
    found = relation(text, known)
    negates = found == "contradiction" and (new <= old or old <= new)
    if negates or _swaps_words(text, known) or any(word in source_words for word in new - old):
        return False
    return found == "near-duplicate" or 2 * sum(word in source_words for word in new & old) > len(old)


def announces_change(text: str) -> bool:
    """Return whether a text says that something has changed, as with "moved to" or "no longer"."""
    return bool(_CHANGE_WORDS.search(text))


def supersedes(
    new: str, old: str, *, is_correction: bool = False, query_terms: Set[str] = frozenset()
) -> bool:
    """Return whether `new` announces a change to what `old` says. The caller compares their dates.

    With `is_correction`, all of `new` is known to be about a change, whatever its words. Give
    `query_terms` if both texts are hits of one search, which already shows that they share a subject.
    """
    changes = new if is_correction else " ".join(filter(announces_change, sentences(new)))
    if changes and not _subject_of(changes):
        changes = new  # a bare "That was wrong." refers to the other sentences
    subject, stated = _subject_of(changes), set(content_words(old))
    shared = {word for word in subject & stated if not word.isdigit()}
    if len(shared) >= max(1, _CHANGED_SHARE * len(stated)):
        return True
    if query_terms:
        return len(shared) > 1 and not shared <= query_terms
    return len(shared) >= max(1 if len(subject) <= 3 else 2, _CHANGED_SHARE * len(subject))


def answers_alike(one: Iterable[str], other: Iterable[str]) -> bool:
    """Return whether two answers to one question, given as content words, differ only in their value.

    This is looser than `relation`, because the question has already shown that they share a subject.
    """
    first, second = set(one), set(other)
    shared = len(first & second)
    rest = min(len(first), len(second)) - shared
    return shared > 0 and (rest <= min(shared, _VALUE_WORDS) or shared >= _RESTATED_SHARE * (shared + rest))


def share_kept(text: str, original: str) -> float:
    """Return the share of the key words of `original` that `text` also has, from 0 to 1."""
    wanted = _key_words(original) or set(words(original))
    return len(wanted.intersection(words(text))) / max(1, len(wanted))


def keeps(text: str, original: str) -> bool:
    """Return whether `text` still says most of what `original` says."""
    return share_kept(text, original) >= _MOSTLY_KEPT


def is_mostly_from(text: str, source_words: Collection[str]) -> bool:
    """Return whether more than half of a text's content words are among `source_words`."""
    own = set(content_words(text))
    return 2 * sum(word in source_words for word in own) > len(own)


def copied(texts: Iterable[str], sources: Iterable[str]) -> set[str]:
    """Return the texts that are mostly copied, phrase by phrase, from one of the sources."""
    wanted = {text: own for text in texts if (own := set(trigrams(text)))}
    found: set[str] = set()
    for source in sources if wanted else ():
        present = set(trigrams(source))
        found.update(text for text, own in wanted.items() if len(own & present) >= _COPIED_SHARE * len(own))
    return found


def trigrams(text: str) -> list[tuple[str, str, str]]:
    """Return each run of three words, in order."""
    found = words(text)
    return list(zip(found, found[1:], found[2:], strict=False))


def jaccard(one: Iterable[str], other: Iterable[str]) -> float:
    """Return the share of all the items that both collections have, from 0 to 1."""
    first, second = set(one), set(other)
    return len(first & second) / max(1, len(first | second))


def _key_words(text: str) -> set[str]:
    return set(words(text)) - _FILLER


def _subject_of(change: str) -> set[str]:
    return set(content_words(_CHANGE_WORDS.sub(" ", change)))


def _one_is_negated(one: str, other: str) -> bool:
    return _NEGATIONS.isdisjoint(words(one)) != _NEGATIONS.isdisjoint(words(other))


def _numbers_differ(first: set[str], second: set[str]) -> bool:
    return _has_number(first - second) and _has_number(second - first)


def _has_number(terms: Iterable[str]) -> bool:
    return any(term[0].isdigit() for term in terms)


def _swaps_words(one: str, other: str) -> bool:
    """Return whether two words have changed places, as in "tabs, not spaces" and "spaces, not tabs"."""
    texts = words(one), words(other)
    shared = set(content_words(one)).intersection(texts[1])
    first, second = ([word for word in dict.fromkeys(text) if word in shared] for text in texts)
    moved = [word for word, counterpart in zip(first, second, strict=True) if word != counterpart]
    if len(moved) != 2 or (len(shared) == 2 and set(texts[0]) != set(texts[1])):
        return False
    places = (sorted(map(text.index, moved)) for text in texts)
    between = (text[start + 1 : end] for text, (start, end) in zip(texts, places, strict=True))
    return not any(map(_COMMUTATIVE.issuperset, between))
