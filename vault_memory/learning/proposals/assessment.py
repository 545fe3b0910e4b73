"""What accepting a proposal would do to the vault as it is now."""

from dataclasses import dataclass

from vault_memory.base.text import plural
from vault_memory.learning.proposals import sources
from vault_memory.learning.proposals.proposal import Change, Proposal
from vault_memory.search import similarity
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.format.identity import Version
from vault_memory.store.read.catalog import Catalog, Scope

# A deletion is called mass from this many entries, or from a few that are this share of their folders.
_MANY = 10
_FEW, _SHARE = 3, 1 / 3


@dataclass(frozen=True)
class Assessment:
    proposal: Proposal
    out_of_date: frozenset[int]  # the numbers of the changes that would be held back
    warning: str | None


def assess(store: Store, proposal: Proposal) -> Assessment:
    return store.read(lambda view: _assess(view.catalog, proposal))


def _assess(catalog: Catalog, proposal: Proposal) -> Assessment:
    live = [change for change in proposal.changes if sources.current(catalog, change.sources)]
    stale = frozenset(change.number for change in proposal.changes) - {change.number for change in live}
    lost = [source for change in live for source in _mostly_lost(change)]
    folders = {place[0] for source in lost if (place := layout.place_of(source.path))}
    total = sum(t.core + t.extended for folder in folders for t in catalog.tallies(Scope.of(folder)))
    warning = None
    if len(lost) >= _MANY or len(lost) >= max(_FEW, total * _SHARE):
        where = "their folder" if len(folders) == 1 else "their folders"
        warning = (
            f"Mass deletion: this would lose all or most of {len(lost):,} of the "
            f"{plural(total, 'memory', 'memories')} in {where}."
        )
    return Assessment(proposal, stale, warning)


def _mostly_lost(change: Change) -> list[Version]:
    """A merge that keeps little of its sources is a deletion by another name."""
    text = change.text
    return [source for source in change.sources if text is None or not similarity.keeps(text, source.text)]
