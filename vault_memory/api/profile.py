"""The interview that fills the user's profile."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import click

from vault_memory.api.client import Client
from vault_memory.api.dialog import Dialog
from vault_memory.api.serialize import Json, to_json
from vault_memory.base.errors import UsageError, VaultError
from vault_memory.base.text import one_line, plural
from vault_memory.memory import profile
from vault_memory.memory.profile import QUESTIONS, Question

KEYS = tuple(question.key for question in QUESTIONS)


@dataclass(frozen=True)
class ProfileItem:
    key: str
    question: str
    answer: str | None

    @property
    def prompt(self) -> str:
        current = click.style(f" [{one_line(self.answer, 60)}]", dim=True) if self.answer else ""
        return click.style(self.question, bold=True) + current


@dataclass(frozen=True, kw_only=True)
class InterviewResult:
    saved: list[str]  # the keys of the answers that changed
    refused: list[tuple[Question, str]]  # each with the reason
    questions: list[ProfileItem]
    warnings: list[str]

    @property
    def summary(self) -> str:
        if not self.saved:
            return "Nothing changed."
        count = plural(len(self.saved), "answer")
        return f"Saved {count}. `vault-memory list --target user` shows your profile."


def questions(client: Client) -> list[ProfileItem]:
    """Return every question with the answer that the profile holds."""
    answers = profile.answers(client.store)
    return [ProfileItem(question.key, question.text, answers.get(question.key)) for question in QUESTIONS]


def interview(client: Client, dialog: Dialog) -> InterviewResult:
    """Ask each question until the person cancels. Each answer is saved as soon as it is given."""

    def answers() -> Iterator[tuple[Question, str]]:
        for index, item in enumerate(questions(client)):
            answer = dialog.ask(f"{index + 1}/{len(QUESTIONS)} {item.prompt}")
            if answer is None:
                return
            yield QUESTIONS[index], answer

    return _save(client, answers())


def save_answers(client: Client, pairs: Sequence[str]) -> InterviewResult:
    """Save answers that are given as KEY=TEXT."""
    parsed = [pair.partition("=") for pair in pairs]
    if not all(sign and key in KEYS for key, sign, _ in parsed):
        raise UsageError(f"--answer takes KEY=TEXT, where KEY is one of {', '.join(KEYS)}.")
    return _save(client, ((QUESTIONS[KEYS.index(key)], answer) for key, _, answer in parsed))


def _save(client: Client, answers: Iterable[tuple[Question, str]]) -> InterviewResult:
    """Save the answers that are not blank. One that is refused does not stop the rest."""
    saved, refused, warnings = [], [], list[str]()
    for question, answer in answers:
        try:
            written = profile.save(client.store, client.caller, question, answer) if answer.strip() else None
        except VaultError as error:
            refused.append((question, str(error)))
            continue
        if written and written.commit:
            saved.append(question.key)
            warnings += written.warnings
    unique = list(dict.fromkeys(warnings))
    return InterviewResult(saved=saved, refused=refused, questions=questions(client), warnings=unique)


@to_json.register
def _result_json(result: InterviewResult) -> Json:
    error = "\n".join(f"{question.key}: {reason}" for question, reason in result.refused)
    failure = {"success": False, "error": error} if error else {}
    return {
        "saved": result.saved,
        "questions": to_json(result.questions),
        "warnings": result.warnings,
        **failure,
    }
