"""The command for standing instructions."""

import click

from vault_memory.base.text import printable
from vault_memory.cli import parsing, terminal
from vault_memory.cli.app import App, command, text_argument
from vault_memory.memory import standing
from vault_memory.store.format.standing_file import in_force

_REMOVE_USAGE = "remove takes one rule's number, as `vault-memory pin list` shows it."
_SUBCOMMAND_LIKE = ("list", "remove", "clear", "add", "show", "edit", "help")


@command(
    free_text=True,
    examples=[
        'vault-memory pin "Ask before deleting any branch"',
        "vault-memory pin list",
        "vault-memory pin remove 2",
        "vault-memory pin clear",
    ],
)
@click.argument("words", metavar="[TEXT | list | remove N | clear]", nargs=-1)
def pin(app: App, words: tuple[str, ...]) -> None:
    """Set rules that every conversation is given.

    They are kept in STANDING.md: at most 20, and 2,000 characters. No memory tool can change them.
    """
    text = " ".join(map(text_argument, words))
    # Only the whole text is a subcommand, so that "remove unused imports" is a rule.
    match text.lower().split():
        case [] | ["list"] if text.strip() or not words:
            _list(app)
        case ["clear"]:
            _report(app, standing.clear(app.store, app.caller()), "Removed", "There are no rules.")
        case ["remove", number] if number.removeprefix("-").isdecimal() and len(number) < 10:
            _report(app, standing.unpin(app.store, app.caller(), int(number)), "Removed")
        case ["remove", *rest] if all(word.strip("#,.").isdecimal() for word in rest):
            raise click.UsageError(_REMOVE_USAGE)
        case _ if _is_attempt_at_subcommand(words):
            raise click.UsageError(
                "pin takes a rule, list, remove N or clear. To pin these words, give them as one quoted text."
            )
        case _:
            _report(app, standing.pin(app.store, app.caller(), text), "Pinned", "That is already pinned.")


def _is_attempt_at_subcommand(words: tuple[str, ...]) -> bool:
    """Such as `pin ls`, `pin clear all` or `pin add "TEXT"`, which would reach every conversation."""
    return len(words) <= 2 and bool(parsing.meant(words[0], _SUBCOMMAND_LIKE))


def _list(app: App) -> None:
    rules = standing.read(app.store)
    given = len(in_force(rules))
    lines = [
        f"{number}. {printable(rule)}"
        + (terminal.dim("  (over the limit, left out)") if number > given else "")
        for number, rule in enumerate(rules, start=1)
    ]
    nothing = ["No standing instructions yet. Add one with `vault-memory pin TEXT`."]
    result = {"rules": rules, "warnings": _switched_off(app)}
    app.report(result, lines or (nothing if terminal.is_interactive() else []))


def _report(app: App, changed: standing.Changed, done: str, otherwise: str = "") -> None:
    lines = [f"{done}: {printable(rule)}" for rule in changed.affected] or [otherwise]
    result = {
        "message": "\n".join(lines),
        "rules": changed.rules,
        "commit": changed.commit,
        "warnings": [*changed.warnings, *_switched_off(app)],
    }
    app.report(result, lines)


def _switched_off(app: App) -> list[str]:
    enabled = app.store.config.standing_instructions_enabled
    return [] if enabled else ["standingInstructionsEnabled is false, so no conversation is given these."]
