"""The command that asks who the user is."""

import sys
from collections.abc import Iterator, Mapping

import click

from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line, plural
from vault_memory.cli import terminal
from vault_memory.cli.app import App, command
from vault_memory.memory import profile
from vault_memory.memory.profile import QUESTIONS, Question

_BY_KEY = {question.key: question for question in QUESTIONS}


@command(
    examples=["vault-memory interview", "vault-memory interview --answer name=Sam --answer editor=Helix"]
)
@click.option(
    "--answer",
    "given",
    multiple=True,
    metavar="KEY=TEXT",
    help=f"Answer without being asked. The keys are {', '.join(_BY_KEY)}.",
)
def interview(app: App, given: tuple[str, ...]) -> None:
    """Fill your profile by answering seven questions.

    A blank answer changes nothing, and a new one replaces the old. Each is saved as you give it.
    """
    warnings: list[str] = []
    saved, refused = [], []
    for question, answer in _parsed(given) if given else _asked(profile.answers(app.store)):
        try:
            written = profile.save(app.store, app.caller(), question, answer) if answer.strip() else None
        except VaultError as error:
            refused.append(f"{question.key}: {error}")
            continue
        if written and written.commit:
            saved.append(question.key)
            warnings += written.warnings
    answers = profile.answers(app.store)
    result = {
        "saved": saved,
        "questions": [{"key": q.key, "question": q.text, "answer": answers.get(q.key)} for q in QUESTIONS],
        "warnings": list(dict.fromkeys(warnings)),
    } | ({"success": False, "error": "\n".join(refused)} if refused else {})
    done = f"Saved {plural(len(saved), 'answer')}. `vault-memory list --target user` shows your profile."
    app.report(result, [done if saved else "Nothing changed."])


def _parsed(given: tuple[str, ...]) -> list[tuple[Question, str]]:
    pairs = [pair.partition("=") for pair in given]
    if not all(sign and key in _BY_KEY for key, sign, _ in pairs):
        raise click.UsageError(f"--answer takes KEY=TEXT, where KEY is one of {', '.join(_BY_KEY)}.")
    return [(_BY_KEY[key], answer) for key, _, answer in pairs]


def _asked(known: Mapping[str, str]) -> Iterator[tuple[Question, str]]:
    """Read one line for each question, from a person or a pipe, until the input ends."""
    person = sys.stdin.isatty()
    if person:
        terminal.note(terminal.dim("Press Enter to skip a question, or to keep the answer in brackets."))
    for number, question in enumerate(QUESTIONS, start=1):
        if person:
            now = terminal.dim(f" [{one_line(known[question.key], 60)}]") if question.key in known else ""
            terminal.note(f"{number}/{len(QUESTIONS)} {click.style(question.text, bold=True)}{now}")
        line = sys.stdin.readline()
        if not line:
            return
        yield question, line
