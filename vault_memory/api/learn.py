"""Learning from past conversations: a plan that calls no model, and then a run that only proposes."""

from collections import Counter
from dataclasses import dataclass, field, replace

from vault_memory.api import conversations
from vault_memory.api.client import Client
from vault_memory.api.dialog import Dialog
from vault_memory.api.serialize import TEXT_ONLY, MayFail
from vault_memory.base.errors import UsageError, VaultError
from vault_memory.base.text import plural
from vault_memory.learning import proposals, usage
from vault_memory.learning.past.plan import Reading, reading_of
from vault_memory.learning.past.run import Run
from vault_memory.store import projects


@dataclass(frozen=True)
class Destination:
    name: str
    conversations: int
    calls: int


@dataclass(frozen=True)
class ProposalSummary:
    id: str
    title: str
    change_count: int


@dataclass(frozen=True, kw_only=True)
class LearningPlan(MayFail):
    project: str | None  # None for every project
    conversations: int  # that have something left to read
    already_read: int
    calls: int
    calls_left_today: int
    destinations: list[Destination]
    without_model: dict[str, int]  # how many conversations are only searched for rules, by the reason
    readings: list[Reading] = field(metadata=TEXT_ONLY)


@dataclass(frozen=True, kw_only=True)
class Learned(LearningPlan):
    finished: int
    calls_made: int
    proposals: list[ProposalSummary]
    warnings: list[str]


def plan(
    client: Client,
    *,
    project: str | None = None,
    everywhere: bool = False,
    first: str | None = None,
    last: str | None = None,
    use_model: bool = True,
) -> LearningPlan:
    """Choose the conversations that went on between two typed dates, by default in the current project."""
    if everywhere and project is not None:
        raise UsageError("Give --project or --all, not both.")
    store = client.store
    if project is not None:
        project = projects.named(store, project).name
    elif not everywhere:
        project = projects.current_name(store, client.caller)
    past = conversations.past(client, project=project, first=first, last=last)
    found = (reading_of(store, one, use_model=use_model) for one in store.progress(past, "Counting calls"))
    readings = list(filter(None, found))
    calls: dict[str, list[int]] = {}
    for reading in readings:
        if reading.model:
            calls.setdefault(reading.destination, []).append(reading.calls)
    return LearningPlan(
        project=project,
        conversations=len(readings),
        already_read=len(past) - len(readings),
        calls=sum(reading.calls for reading in readings),
        calls_left_today=max(0, client.config.llm_daily_call_limit - usage.read(client.home).calls_today),
        destinations=[Destination(name, len(each), sum(each)) for name, each in calls.items()],
        without_model=Counter(reading.reason for reading in readings if not reading.model),
        readings=readings,
    )


def learn(
    client: Client, planned: LearningPlan, *, yes: bool = False, dialog: Dialog | None = None
) -> LearningPlan:
    """Carry out a plan, newest conversation first. Model calls need `yes`, or the person's consent."""
    if planned.calls and not yes:
        calls = plural(planned.calls, "model call")
        if not dialog:
            return replace(planned, error=f"Nothing was sent. To make {calls}, run it again with --yes.")
        if not dialog.confirm(f"Make {calls}?"):
            raise VaultError("Nothing was sent. With --no-model it only looks for the rules that you stated.")
    run = Run(client.store, client.caller)
    try:
        run.read_all(planned.readings)
    except KeyboardInterrupt:
        run.errors.append("Stopped.")
    left = plural(planned.conversations - run.finished, "conversation")
    advice = f"Run the same command again for the remaining {left}."
    made = (one for one in proposals.waiting(client.store) if one.id in run.proposal_ids)
    error = " ".join([*dict.fromkeys(run.errors[-3:]), advice]) if run.errors else ""
    return Learned(
        **vars(replace(planned, error=error)),
        finished=run.finished,
        calls_made=run.calls,
        proposals=[ProposalSummary(one.id, one.title, len(one.changes)) for one in made],
        warnings=[*client.config.warnings, *([usage.describe_skipped(run.faults)] if run.faults else [])],
    )
