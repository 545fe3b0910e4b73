"""Finding the entries of a folder that belong together, in time that grows with their number."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from vault_memory.base.text import canonical
from vault_memory.search import similarity
from vault_memory.search.language.analysis import content_words
from vault_memory.store import Store
from vault_memory.store.format.entry import Entry

_RARE_WORDS = 4
_PER_WORD = 50
_CLUSTER = 12


class Clusters:
    def __init__(self, entries: Sequence[Entry], store: Store | None = None) -> None:
        """With a store whose `semanticSearch` is on, entries also belong together by meaning."""
        self._store = store
        self._entries = sorted(entries, key=lambda entry: entry.updated, reverse=True)
        self._words = [frozenset(content_words(entry.text)) for entry in self._entries]
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._twins: dict[str, list[int]] = defaultdict(list)
        for position, own in enumerate(self._words):
            self._twins[canonical(self._entries[position].text)].append(position)
            for word in own:
                self._holders[word].append(position)

    def duplicates(self) -> Iterator[list[Entry]]:
        """Groups that say one thing. The first of each says it most fully."""
        taken: set[int] = set()
        for position in sorted(range(len(self._entries)), key=lambda at: -len(self._words[at])):
            if position in taken:
                continue
            fullest = self._entries[position]
            others = [
                other
                for other in self._neighbours(position, taken, share=0.8)
                if similarity.repeats(self._entries[other].text, fullest.text)
                and self._entries[other].failure_reason in (None, fullest.failure_reason)
            ]
            taken.update([position, *others])
            if others:
                yield [self._entries[at] for at in (position, *others)]

    def related(self) -> Iterator[list[Entry]]:
        """Groups on one subject, those with the newest entries first. Loners are in none."""
        taken: set[int] = set()
        near = self._near_in_meaning()
        for position in range(len(self._entries)):
            if position in taken:
                continue
            by_meaning = (other for other in near.get(position, ()) if other not in taken)
            if others := list(dict.fromkeys([*by_meaning, *self._neighbours(position, taken, share=0.3)])):
                cluster = [position, *others[: _CLUSTER - 1]]
                taken.update(cluster)
                yield [self._entries[at] for at in cluster]

    def _near_in_meaning(self) -> dict[int, list[int]]:
        if not (self._store and self._store.config.semantic_search):
            return {}
        from vault_memory.memory import vectors

        at = {entry.path: position for position, entry in enumerate(self._entries)}
        near = vectors.neighbours(self._store, self._entries)
        return {at[path]: [at[other] for other in others] for path, others in near.items()}

    def _neighbours(self, position: int, taken: set[int], share: float) -> list[int]:
        """The entries that have this share of their words in common with one, closest first."""
        own = self._words[position]
        shared = (word for word in own if len(self._holders[word]) > 1)
        rarest = sorted(shared, key=lambda word: (len(self._holders[word]), word))[:_RARE_WORDS]
        candidates = {other for word in rarest for other in self._holders[word][:_PER_WORD]}
        closeness = Counter(
            {other: len(own & self._words[other]) for other in sorted(candidates) if other not in taken}
        )
        close = (
            other for other, common in closeness.most_common() if common >= share * len(self._words[other])
        )
        twins = self._twins[canonical(self._entries[position].text)]
        return [
            other for other in dict.fromkeys([*twins, *close]) if other not in taken and other != position
        ]
