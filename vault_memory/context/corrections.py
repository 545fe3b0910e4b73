"""Finding the later entries that may overturn an entry, in whatever folder or tier they lie."""

from vault_memory.entry import Entry
from vault_memory.memories import similarity
from vault_memory.search.analysis import content_words, words
from vault_memory.store.catalog import Scope
from vault_memory.store.reader import View

_CANDIDATES = 10
_READ_CHARS = 2000
_LEAST_SHARE = 0.3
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
        later = [new for new in related if new.updated >= old.updated and new.path != old.path]
        # The closest of each kind is enough: notes on one pattern all look like corrections of each other.
        for corrects in (_announces_change, _contradicts):
            found += [new for new in later if corrects(new, old)][:1]
        return found


def _contradicts(new: Entry, old: Entry) -> bool:
    alike = similarity.relation(new.text[:_READ_CHARS], old.text[:_READ_CHARS])
    return new.updated > old.updated and alike is not None


def _announces_change(new: Entry, old: Entry) -> bool:
    ours, theirs = set(content_words(new.text[:_READ_CHARS])), set(content_words(old.text[:_READ_CHARS]))
    if new.category != "correction" and ours.isdisjoint(_CHANGE):
        return False
    shared = len((ours & theirs) - _CHANGE)
    shorter = min(len(ours - _CHANGE), len(theirs))
    return shared >= max(1 if shorter <= 3 else 2, _LEAST_SHARE * shorter)
