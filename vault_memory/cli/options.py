"""Options and arguments that several commands share."""

from contextlib import suppress

import click
from click.shell_completion import CompletionItem

from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line
from vault_memory.cli.app import App
from vault_memory.store import projects
from vault_memory.store.format.entry import CATEGORIES, TARGETS

TARGET = click.Choice(TARGETS, case_sensitive=False)
CATEGORY = click.Choice(CATEGORIES, case_sensitive=False)


def _complete_id(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    store = App().unprepared_store
    with suppress(VaultError):
        entries = store.read(lambda view: view.catalog.entries()) if store.vault.root.exists() else []
        usable = [entry for entry in entries if entry.id.startswith(typed) and entry.id.isalnum()]
        return [CompletionItem(entry.id, help=one_line(entry.text, 60)) for entry in usable[-200:]]
    return []


def _complete_project(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [
        project.name for project in projects.known(App().unprepared_store) if project.name.startswith(typed)
    ]


entry_id = click.argument("entry_id", metavar="ID", shell_complete=_complete_id)
target_filter = click.option("--target", type=TARGET, help="Only this target.")
project_filter = click.option(
    "--project", metavar="NAME", shell_complete=_complete_project, help="Only this project."
)
global_filter = click.option("--global", "global_only", is_flag=True, help="Only what belongs to no project.")
project_override = click.option(
    "--project",
    metavar="NAME",
    shell_complete=_complete_project,
    help="Use this project, not the current folder's.",
)
