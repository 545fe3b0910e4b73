"""Proposing a tidier folder. Nothing changes until a person accepts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from vault_memory.base.errors import VaultError
from vault_memory.learning import proposals, usage
from vault_memory.learning import suggestions as changes
from vault_memory.learning.consolidation.clusters import Clusters
from vault_memory.learning.model import prompts
from vault_memory.learning.model.client import ModelClient
from vault_memory.learning.model.prompts import Prompt
from vault_memory.learning.proposals import Proposal, Suggestion
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.layout import Folder
from vault_memory.store.read.catalog import Scope


@dataclass
class Consolidation:
    proposal: Proposal | None = None
    skipped: list[str] = field(default_factory=list)
    error: VaultError | None = None  # the model's; what was found without it is proposed all the same


def title(folder: Folder) -> str:
    return f"Consolidate {folder.path}"


def on_request(
    store: Store, caller: Caller, folders: Sequence[Folder], model: ModelClient | None
) -> list[Consolidation]:
    """Consolidate now, whatever the back-off says. A model that fails is not asked again."""
    outcomes = []
    for folder in store.progress(folders, "Consolidating"):
        outcomes.append(outcome := consolidate(store, caller, folder, model))
        if outcome.error:
            usage.note_error(store.home, "consolidate", str(outcome.error))
            model = None
    return outcomes


def consolidate(
    store: Store, caller: Caller, folder: Folder, model: ModelClient | None, most_calls: int | None = None
) -> Consolidation:
    entries = store.read(lambda view: view.catalog.entries(Scope.of(folder)))
    entries = [entry for entry in entries if not entry.masked]  # a rewrite would lose the masked value
    clusters = Clusters(entries, store)
    outcome, suggestions = Consolidation(), list[Suggestion]()
    if model:
        prompt = Prompt.named("consolidate", model.config)
        try:
            for shown in islice(_batches(entries, clusters, prompt.room), most_calls):
                text = prompt.filled(folder=folder.path, memories=prompts.listed(shown))
                answer = model.ask(text, model.config.consolidation_timeout_ms)
                found, skipped = changes.suggested(answer.operations, shown, store.guard)
                suggestions += found
                outcome.skipped += answer.skipped + skipped
        except VaultError as error:
            outcome.error = error
    usage.note_skipped(store.home, "consolidate", outcome.skipped)
    # Of two suggestions about one entry, the first is proposed.
    outcome.proposal = proposals.propose(store, caller, title(folder), [*suggestions, *_merges(clusters)])
    return outcome


def _merges(clusters: Clusters) -> Iterator[Suggestion]:
    for group in clusters.duplicates():
        # A merge keeps the first one's file, and so should keep a place in the core tier.
        loose = sorted((e for e in group if not e.pinned), key=lambda e: (e.tier != "core", e.created))
        if len(loose) > 1:
            fullest = next(entry for entry in group if not entry.pinned)
            yield Suggestion(
                tuple(loose), fullest.text, "They say the same thing. The fullest wording is kept."
            )


def _batches(entries: Sequence[Entry], clusters: Clusters, room: int) -> Iterator[list[Entry]]:
    """The whole folder if it fits, and otherwise its clusters, as many to a call as fit."""

    def size(some: Sequence[Entry]) -> int:
        return prompts.size(prompts.listed(some))

    if size(entries) <= room:
        groups = [list(entries)] if entries else []
    else:
        fitted = (list(prompts.fitting(cluster, room)) for cluster in clusters.related())
        groups = [group for group in fitted if len(group) > 1]
    for batch in prompts.packed(groups, room, size):
        yield [entry for group in batch for entry in sorted(group, key=lambda entry: entry.created)]
