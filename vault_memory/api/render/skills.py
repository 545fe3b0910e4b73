"""Skills and changes to them as styled text."""

import click

from vault_memory.api.skills import BatchResult, SkillDetails, SkillList
from vault_memory.base.text import printable


def list_lines(found: SkillList) -> list[str]:
    return [f"{printable(skill.id)}\t{printable(skill.description)}" for skill in found.skills]


def details_lines(details: SkillDetails) -> list[str]:
    skill = details.skill
    about = click.style(printable(f"  version {skill.version} · {skill.path}"), dim=True)
    files = [click.style(printable(f"With {', '.join(details.files)}"), dim=True)] if details.files else []
    heading = click.style(printable(skill.id), fg="cyan") + about
    return [heading, printable(skill.description), *files, "", printable(skill.body)]


def batch_lines(batch: BatchResult) -> list[str]:
    return [printable(change.message) for change in batch.changes]
