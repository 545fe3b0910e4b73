"""Commands that set the standing instructions and fill the user's profile."""

import sys

import click

from vault_memory.api import profile, standing
from vault_memory.cli import terminal
from vault_memory.cli.app import App, command, text_argument
from vault_memory.cli.dialog import TerminalDialog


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
    result = standing.run(app.client(), [text_argument(word) for word in words])
    hint = ["No standing instructions yet. Add one with `vault-memory pin TEXT`."]
    app.report(result, standing.lines(result) or (hint if terminal.is_interactive() else []))


@command(
    examples=["vault-memory interview", "vault-memory interview --answer name=Sam --answer editor=Helix"]
)
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="KEY=TEXT",
    help=f"Answer without being asked. The keys are {', '.join(profile.KEYS)}.",
)
def interview(app: App, answers: tuple[str, ...]) -> None:
    """Fill your profile by answering seven questions.

    A blank answer changes nothing, and a new one replaces the old. Each is saved as you give it.
    """
    client = app.client()
    if sys.stdin.isatty() and not answers:
        terminal.note(terminal.dim("Press Enter to skip a question, or to keep the answer in brackets."))
    # Not `app.dialog`, because a pipe may answer too.
    result = profile.save_answers(client, answers) if answers else profile.interview(client, TerminalDialog())
    app.report(result, [result.summary])
