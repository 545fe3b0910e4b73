"""The plan and the outcome of `learn`, as styled lines."""

from collections.abc import Iterator

import click

from vault_memory.api.learn import Learned, LearningPlan
from vault_memory.base.hints import command
from vault_memory.base.text import plural, printable
from vault_memory.learning.past.plan import GONE, NOT_WANTED


def plan_lines(plan: LearningPlan) -> Iterator[str]:
    where = f" in {printable(plan.project)}" if plan.project else ""
    if not plan.conversations:
        read = plural(plan.already_read, "conversation")
        outcome = f"Nothing new to read in {read}" if plan.already_read else "No past conversation was found"
        other = "--all looks in every project." if plan.project else ""
        yield f"{outcome}{where}. {other}".strip()
        return
    earlier = f" Nothing is new in {plan.already_read:,} more." if plan.already_read else ""
    yield f"{plural(plan.conversations, 'conversation')}{where}, {plural(plan.calls, 'model call')}.{earlier}"
    for one in plan.destinations:
        yield f"  {one.conversations:,} to {printable(one.name)}: {plural(one.calls, 'call')}"
    for reason, count in plan.without_model.items():
        yield f"  {count:,} only searched for rules that you stated, because {printable(reason)}"
    if plan.without_model.keys() - {GONE, NOT_WANTED}:
        yield "To have a model read those, add --model-from HOST, or set llmBaseUrl or llmCommand."
    if any(one.model and len(one.model.routes) > 1 for one in plan.readings):
        yield "A call that fails is tried again on the fallback, which takes one more."
    if plan.calls > plan.calls_left_today:
        left = plural(plan.calls_left_today, "more call")
        yield f"llmDailyCallLimit allows {left} today. The newest conversations go first."


def outcome_lines(learned: LearningPlan) -> Iterator[str]:
    if not (isinstance(learned, Learned) and learned.conversations):
        return
    yield f"Read {plural(learned.finished, 'conversation')} with {plural(learned.calls_made, 'model call')}."
    for one in learned.proposals:
        name, count = click.style(one.id, fg="cyan"), plural(one.change_count, "addition")
        yield f"  {name}  {printable(one.title)}: {count}"
    if learned.proposals:
        yield f"Nothing is saved until you accept it. Run `{command('review')}`."
    elif not learned.error:
        yield "Nothing new to propose."
