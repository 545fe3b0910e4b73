"""Commands that change memories."""

import dataclasses
import sys
from collections.abc import Iterator

import click

from vault_memory.api.tools import memory_results
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural, printable
from vault_memory.cli import options, terminal
from vault_memory.cli.app import App, Result, command, text_argument
from vault_memory.cli.editor import open_in_editor
from vault_memory.memory.entries import hand_edits, write
from vault_memory.memory.entries.lookup import EntrySelector
from vault_memory.store.format.entry import TIERS

_FILES_SHOWN = 20
_NOT_DELETED = (
    "Nothing was deleted. To delete them, add --yes. `vault-memory doctor --restore` brings them back."
)


@command(
    free_text=True,
    examples=[
        'vault-memory add "Deploys go out on Tuesdays" --tag release',
        'vault-memory add "Prefers short answers" --target user',
        'vault-memory add "Use pnpm here, not npm" --target failure --category correction',
        "vault-memory add - --tier extended < design-notes.md",
    ],
)
@click.argument("text")
@click.option("--target", type=options.TARGET, help="Where it belongs.  [default: memory]")
@click.option("--category", type=options.CATEGORY, help="What kind of lesson it is.")
@click.option("--reason", metavar="TEXT", help="Why it failed.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="A tag; repeat it for more.")
@click.option(
    "--tier",
    type=click.Choice(TIERS),
    default="core",
    help="Core is capped, extended is not.  [default: core]",
)
@options.project_override
@click.option("--global", "global_only", is_flag=True, help="File a failure under no project.")
def add(
    app: App,
    text: str,
    target: str | None,
    category: str | None,
    reason: str | None,
    tags: tuple[str, ...],
    tier: str,
    project: str | None,
    global_only: bool,
) -> None:
    """Remember something. TEXT may be - for standard input."""
    if project and (global_only or target == "user"):
        raise click.UsageError("--project cannot go with --global or --target user.")
    written = write.add(
        app.store,
        app.caller(project, global_only=global_only),
        text_argument(text),
        target="project" if project and target in (None, "memory") else target or "memory",
        category=category,
        failure_reason=reason,
        tags=tags,
        tier=tier,
    )
    app.start_queued_work()
    _report(app, memory_results.added(written, app.store.config))


@command(free_text=True, examples=['vault-memory replace k3f9x2m7qa "Deploys go out on Wednesdays"'])
@options.entry_id
@click.argument("text")
def replace(app: App, entry_id: str, text: str) -> None:
    """Replace a memory's whole text. TEXT may be - for standard input."""
    written = write.replace_text(app.store, app.caller(), EntrySelector(id=entry_id), text_argument(text))
    if written.moved:
        app.start_queued_work()
    _report(app, memory_results.replaced(written, app.store.config))


@command(examples=["vault-memory remove k3f9x2m7qa"])
@options.entry_id
def remove(app: App, entry_id: str) -> None:
    """Delete a memory. Git history keeps its text."""
    _report(app, memory_results.removed(write.remove(app.store, app.caller(), EntrySelector(id=entry_id))))


@command(examples=["vault-memory edit k3f9x2m7qa", "EDITOR='code --wait' vault-memory edit memory/broken.md"])
@options.entry_id
def edit(app: App, entry_id: str) -> None:
    """Open a memory in your editor, then commit it.

    ID may also be a path in the vault, such as that of a withheld file.
    """
    _report_commit(app, hand_edits.edit(app.store, entry_id, open_in_editor))


@command(examples=["vault-memory commit", "vault-memory commit --yes"])
@click.option("--yes", is_flag=True, help="Commit the deletion of many missing files without asking.")
def commit(app: App, yes: bool) -> None:
    """Commit your hand edits now, not with the next write."""
    done = hand_edits.commit(app.store)
    if not done.missing:
        _report_commit(app, done)
        return
    _confirm_deletions(app, done, yes)
    deleted = hand_edits.commit(app.store, confirmed=done.missing)
    both = dataclasses.replace(deleted, paths=[*done.paths, *deleted.paths])
    _report_commit(app, both, " `vault-memory undo` takes the deletions back.")


def _confirm_deletions(app: App, done: hand_edits.Committed, yes: bool) -> None:
    """Show which files would be deleted, and stop unless the person agrees."""
    shown = [app.store.guard.safe_name(path) for path in done.missing[:_FILES_SHOWN]]
    lines = [f"{plural(len(done.missing), 'file')} would be deleted on every machine:"]
    lines += (f"  {printable(path)}" for path in shown)
    if more := len(done.missing) - len(shown):
        lines.append(f"  and {more:,} more")
    if not yes and (app.json or not (sys.stdin.isatty() and terminal.is_interactive())):
        fields = {
            "commit": done.commit,
            "paths": done.paths,
            "missing": shown,
            "missing_count": len(done.missing),
        }
        app.report({"success": False, "error": _NOT_DELETED, **fields}, lines)
    for line in () if app.json else lines:
        terminal.say(line)
    if not (yes or click.confirm("Delete them?")):
        raise VaultError(_NOT_DELETED)


def _report_commit(app: App, done: hand_edits.Committed, note: str = "") -> None:
    files = plural(len(done.paths), "file")
    message = f"Committed {files} as {done.commit[:8]}.{note}" if done.commit else "Nothing to commit."
    warnings = [*done.warnings, *map(str, done.withheld[:_FILES_SHOWN])]
    if len(done.withheld) > _FILES_SHOWN:
        warnings.append(f"`vault-memory status` lists {len(done.withheld) - _FILES_SHOWN:,} more.")
    app.report(
        {"message": message, "commit": done.commit, "paths": done.paths, "warnings": warnings}, [message]
    )


def _report(app: App, result: Result) -> None:
    def lines() -> Iterator[str]:
        yield f"{click.style(printable(result['id']), fg='cyan')}  {printable(result['message'])}"
        if terminal.is_interactive():
            yield terminal.dim(f"{result['path']} · core {result['usage']}")

    app.report(result, lines())
