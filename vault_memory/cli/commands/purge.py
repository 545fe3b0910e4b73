"""The command that erases for good."""

import sys
from collections.abc import Iterator
from dataclasses import asdict

import click

from vault_memory.api.serialize import bounded
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.cli import terminal
from vault_memory.cli.app import App, Result, command, text_argument
from vault_memory.cli.options import all_option
from vault_memory.cli.terminal import listed
from vault_memory.git.repository import Repository
from vault_memory.maintenance.purge import run, targets
from vault_memory.maintenance.purge.inventory import Inventory
from vault_memory.maintenance.purge.preview import Preview, preview
from vault_memory.scanner.tombstones import Tombstone


@command(
    examples=[
        "vault-memory purge k7m2x9qd4t",
        "vault-memory purge --project acme",
        "vault-memory purge --leaks",
        "pbpaste | vault-memory purge --secret --yes",
    ]
)
@click.argument("names", metavar="[ID|PATH]...", nargs=-1)
@click.option("--project", metavar="NAME", help="Erase a project, and forget its conversations.")
@click.option("--leaks", is_flag=True, help="Erase every secret that the scanner finds.")
@click.option("--secret", is_flag=True, help="Erase one secret, typed unseen or read from standard input.")
@click.option("--finish", is_flag=True, help="Complete a purge that was cut short or missed the remote.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@all_option
@click.option("--yes", is_flag=True, help="Do not ask.")
def purge(
    app: App,
    names: tuple[str, ...],
    project: str | None,
    leaks: bool,
    secret: bool,
    finish: bool,
    dry_run: bool,
    everything: bool,
    yes: bool,
) -> None:
    """Erase entries, attachments, a project or secrets from all history.

    It shows a preview and asks. Then it rewrites history here and on the remote, which cannot be undone.
    """
    if sum(map(bool, (names, project is not None, leaks, secret, finish))) != 1 or (finish and dry_run):
        raise click.UsageError(
            "Give ids, or one of --project NAME, --leaks, --secret and --finish. "
            "--secret takes no value: it asks for one, or reads standard input."
        )
    if finish:
        _carry_out(app, None, {}, [])
        return
    store = app.store
    typed = targets.secret(_typed_secret()) if secret else None
    warnings = run.fetch_first(store)
    holdings, quoting = Inventory(Repository(store.vault.root), vault=store.vault), list[str]()
    if names:
        tombstone, quoting = targets.entries(
            holdings, [targets.resolve_name(store, holdings, name) for name in names], store.guard
        )
    elif project is not None:
        tombstone = targets.project(holdings, project)
    else:
        tombstone = typed or targets.leaks(holdings, store.guard)
    plan = preview(store, holdings, tombstone, quoting)
    result = bounded(asdict(plan) | {"warnings": warnings + plan.warnings}, everything)
    lines = [*_preview_lines(plan, everything)]

    if dry_run:
        app.report(result | {"purged": False}, lines)
    elif yes:
        _carry_out(app, tombstone, result, lines, leaks or secret)
    elif app.json or not (sys.stdin.isatty() and terminal.is_interactive()):
        refusal = "Nothing was erased. To go ahead, add --yes."
        app.report(result | {"success": False, "purged": False, "error": refusal}, lines)
    else:
        for line in (*lines, *(click.style(warning, fg="yellow") for warning in plan.warnings)):
            terminal.say(line)
        if not click.confirm("Erase this for good?"):
            raise VaultError("Nothing was erased.")
        _carry_out(app, tombstone, result, [], leaks or secret)


def _typed_secret() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("The secret", hide_input=True, err=True))
    return text_argument("-")


def _carry_out(
    app: App, tombstone: Tombstone | None, result: Result, lines: list[str], was_secret: bool = False
) -> None:
    purged = run.purge(app.store, app.caller().actor, tombstone)
    remote, warnings = purged.remote, [*result.get("warnings", ()), *purged.warnings]
    if not (purged.here or remote):
        app.report(
            {"purged": False, "remote": None, "notes": [], "warnings": warnings}, ["No purge is unfinished."]
        )
        return
    notes = ["Other clones and backups still hold it, as may your agents' own transcripts."]
    if remote:
        notes += [
            "On each other machine, run `vault-memory sync --adopt`.",
            "The remote keeps the old commits, unreachable, until its host or `git gc` removes them.",
        ]
    if was_secret:
        notes.append("Revoke the secret, since erasing it does not make it safe again.")
    done = f"Erased from this machine{f' and from {remote}' if remote else ''}."
    app.report(
        result | {"purged": True, "remote": remote, "notes": notes, "warnings": warnings},
        [*lines, done, *notes],
    )


def _preview_lines(plan: Preview, everything: bool) -> Iterator[str]:
    def indented(items: list[str]) -> Iterator[str]:
        return listed([f"  {item}" for item in items], everything)

    for verb, paths in (("erases", plan.erased), ("redacts", plan.redacted)):
        if paths:
            yield f"This {verb} {plural(len(paths), 'file')}, in every version:"
            yield from indented(paths)
    yield f"It rewrites {plural(plan.commits, 'commit')}, and empties the reflog and the search index."
    if plan.proposals:
        yield f"It drops {plural(len(plan.proposals), 'proposal')}: {', '.join(plan.proposals)}"
    if plan.conversations:
        yield f"It clears the text from {plural(plan.conversations, 'stored conversation')}."
    if plan.remote:
        yield click.style(f"It then syncs, and replaces the history at {plan.remote}", fg="yellow")
    if plan.quoting:
        yield click.style("These files hold or once held the same text, and are not erased:", fg="yellow")
        yield from indented(plan.quoting)
    if plan.binary:
        yield click.style(
            "These files are binary, and may also hold it compressed or in a picture, where no search "
            "can see it. `vault-memory purge PATH` erases one:",
            fg="yellow",
        )
        yield from indented(plan.binary)
    if plan.sessions:
        yield click.style(
            "It came from these conversations. `vault-memory sessions forget ID` erases one:", fg="yellow"
        )
        yield from indented(plan.sessions)
