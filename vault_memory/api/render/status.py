"""The list of projects, as the shell and Pi show it."""

from collections.abc import Iterable

import click

from vault_memory.api.render.table import table
from vault_memory.api.status import ProjectSummary
from vault_memory.base.text import plural, printable


def projects(summaries: Iterable[ProjectSummary]) -> list[str]:
    return table(
        [
            printable(project.name) + (" (current)" if project.current else ""),
            plural(project.entries, "entry", "entries"),
            click.style(printable(", ".join(project.remotes)), dim=True),
        ]
        for project in summaries
    )
