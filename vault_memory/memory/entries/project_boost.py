"""Ranking the current project and global memory above other projects."""

from collections.abc import Callable
from dataclasses import replace

from vault_memory.store.format.entry import Entry, Hit
from vault_memory.store.read.catalog import Scope

Search = Callable[[Scope, int], list[Hit]]


def is_elsewhere(entry: Entry, project: str | None) -> bool:
    """Tell whether an entry belongs to a project other than the current one. Outside any, none does."""
    return project is not None and entry.project not in (None, project)


def near_first(hits: list[Hit], project: str | None, page: int) -> list[Hit]:
    """Put the hits of other projects last, but keep on the first page those that led the whole ranking."""
    near = [hit for hit in hits if not is_elsewhere(hit.entry, project)]
    far = [hit for hit in hits if is_elsewhere(hit.entry, project)]
    leading = sum(is_elsewhere(hit.entry, project) for hit in hits[: (page + 1) // 3])
    room = page - leading
    return _descending([*near[:room], *far[:leading], *near[room:], *far[leading:]])


def with_nearby(hits: list[Hit], search: Search, within: Scope, project: str | None, count: int) -> list[Hit]:
    """Add the nearby matches that other projects crowded out of `hits`, so that there are `count`."""
    if sum(not is_elsewhere(hit.entry, project) for hit in hits) >= count:
        return hits
    known = {hit.entry.path for hit in hits}
    nearby = search(replace(within, projects=(None, project)), count)
    return hits + [hit for hit in nearby if hit.entry.path not in known]


def _descending(hits: list[Hit]) -> list[Hit]:
    """Lower each score that would contradict the order."""
    for place in range(1, len(hits)):
        if hits[place].score > hits[place - 1].score:
            hits[place] = replace(hits[place], score=hits[place - 1].score * 0.99)
    return hits
