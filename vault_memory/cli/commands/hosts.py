"""Plugging memory into a coding agent, and taking it out again."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vault_memory.base.errors import VaultError
from vault_memory.base.text import printable
from vault_memory.cli import terminal
from vault_memory.cli.app import App, command

if TYPE_CHECKING:
    from vault_memory.hosts.install.plan import Step

_host = click.argument("name", metavar="HOST", type=click.Choice(["selesai", "pi", "claude-code", "codex"]))
_SIGNS = {"add": ("+", "green"), "remove": ("-", "red"), "keep": ("left alone, as you changed it:", "yellow")}


@command(examples=["vault-memory install claude-code", "vault-memory install selesai --yes"])
@_host
@click.option("--yes", "-y", is_flag=True, help="Agree to every question.")
def install(app: App, name: str, yes: bool) -> None:
    """Make a coding agent load this memory by itself.

    HOST is selesai, pi, claude-code or codex. The changes are shown first, and your other settings are
    kept. Run it again after moving the memory or the Python that runs it.
    """
    from vault_memory.hosts.install import registry
    from vault_memory.hosts.install.plan import InstallPlan

    host = registry.named(name)
    wanted = host.changes(app.unprepared_store)
    steps = InstallPlan(host, wanted).steps
    if not app.json:
        for line in _lines(steps):
            terminal.say(line)
    if steps and not (yes or _agrees(app, "Make these changes?")):
        raise VaultError("Nothing was changed. Add --yes to make the changes.", changes=_data(steps))

    store = app.store
    InstallPlan(
        host, wanted
    ).apply()  # planned anew, since a running host may have saved its settings meanwhile
    notes = [offer.accept() for offer in host.offers(store) if yes or _agrees(app, offer.question)]
    notes += host.after_install(store)
    done = f"Installed. Start {host.title} anew to use it." if steps else f"{host.title} is set up already."
    app.report({"host": name, "changes": _data(steps), "notes": notes}, [done, *map(printable, notes)])


@command(examples=["vault-memory uninstall codex"])
@_host
def uninstall(app: App, name: str) -> None:
    """Take back what install changed. Your memory stays.

    HOST is selesai, pi, claude-code or codex. A setting that you have changed since is left alone.
    """
    from vault_memory.hosts.install import registry
    from vault_memory.hosts.install.plan import InstallPlan

    host = registry.named(name)
    plan = InstallPlan(host, ())
    plan.apply()
    notes = list(host.after_uninstall(app.unprepared_store))
    done = f"Removed from {host.title}. Your memory is untouched."
    app.report(
        {"host": name, "changes": _data(plan.steps), "notes": notes},
        [*_lines(plan.steps), done if plan.steps else f"It is not installed in {host.title}.", *notes],
    )


@command(examples=["vault-memory hook codex < event.json"])
@click.argument("name", metavar="HOST", required=False)
def hook(app: App, name: str | None) -> None:
    """Answer one event from Claude Code or Codex.

    `install` sets the host up to run this, with the event as JSON on standard input. Whatever goes
    wrong, it exits with 0, so that the host carries on.
    """
    from vault_memory.hosts.hook.main import run

    run([*([name] if name else []), *(["--json"] if app.json else [])])


def _agrees(app: App, question: str) -> bool:
    if app.json:
        return False
    try:
        return click.confirm(printable(question), default=False)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        terminal.say("")
        return False


def _lines(steps: "list[Step]") -> Iterator[str]:
    for path in dict.fromkeys(step.change.path for step in steps):
        yield click.style(printable(str(path)), bold=True)
        for step in steps:
            if step.change.path == path:
                sign, colour = _SIGNS[step.action]
                yield f"  {click.style(sign, fg=colour)} {printable(step.change.describe())}"


def _data(steps: "list[Step]") -> list[dict[str, str]]:
    return [{"action": s.action, "path": str(s.change.path), "what": s.change.describe()} for s in steps]
