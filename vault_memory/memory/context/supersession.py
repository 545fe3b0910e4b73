"""Finding the later entries that may overturn an entry, in whatever folder or tier they lie."""

from collections import Counter

from vault_memory.memory.entries import similarity
from vault_memory.search.language.analysis import content_words, words
from vault_memory.store.format.entry import Entry
from vault_memory.store.read.catalog import Scope
from vault_memory.store.read.reader import View

_CANDIDATES = 10
_READ_CHARS = 2000
_LEAST_SHARE = 0.3
_SERIES = 5  # so many notes worded alike are about different things
_CHANGE = frozenset(
    words(
        "now longer anymore instead actually correction wrong moved switched migrated replaced changed "
        "renamed upgraded downgraded dropped deprecated"
    )
)


class Corrections:
    def __init__(self, view: View, scope: Scope) -> None:
        self._view, self._scope = view, scope
        self._direct: dict[str, list[Entry]] = {}

    def of(self, entry: Entry) -> list[Entry]:
        """What corrects the entry, and what corrects that in turn, newest first."""
        found = [entry]
        for old in found:
            if old.path not in self._direct:
                self._direct[old.path] = self._look_up(old)
            found += [new for new in self._direct[old.path] if new not in found]
        return sorted(found[1:], key=lambda new: new.updated, reverse=True)

    def _look_up(self, old: Entry) -> list[Entry]:
        related = self._view.related(old.text, self._scope, _CANDIDATES)
        # The two sides of a conflict between machines belong together, whichever is the newer.
        found = [other for other in related if other.conflict_of == old.id or other.id == old.conflict_of]
        others = _on_its_subject(old, [other for other in related if other.path != old.path])
        later = [new for new in others if new.updated >= old.updated]
        # The closest of each kind is enough, since its own corrections are followed in turn.
        for corrects in (_announces_change, _contradicts):
            found += [new for new in later if corrects(new, old)][:1]
        return found


def _on_its_subject(entry: Entry, others: list[Entry]) -> list[Entry]:
    """In a series such as "Service 1 is on port 8001", a correction must share more than the pattern."""
    series = [other for other in others if _alike(other, entry)]
    if len(series) < _SERIES:
        return others
    uses = Counter(word for other in series for word in _words(other))
    own = {word for word in _words(entry) if 2 * uses[word] <= len(series)}
    return [other for other in others if own & _words(other)]


def _words(entry: Entry) -> set[str]:
    return set(content_words(entry.text[:_READ_CHARS]))


def _alike(one: Entry, other: Entry) -> bool:
    return similarity.relation(one.text[:_READ_CHARS], other.text[:_READ_CHARS]) is not None


def _contradicts(new: Entry, old: Entry) -> bool:
    return new.updated > old.updated and _alike(new, old)


def _announces_change(new: Entry, old: Entry) -> bool:
    ours, theirs = _words(new), _words(old)
    if new.category != "correction" and ours.isdisjoint(_CHANGE):
        return False
    shared = len((ours & theirs) - _CHANGE)
    shorter = min(len(ours - _CHANGE), len(theirs))
    return shared >= max(1 if shorter <= 3 else 2, _LEAST_SHARE * shorter)
