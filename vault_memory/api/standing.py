"""Listing and changing the standing instructions, as the `pin` command does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import click

from vault_memory.api.client import Client
from vault_memory.base import hints
from vault_memory.base.errors import UsageError
from vault_memory.base.text import printable
from vault_memory.memory import standing
from vault_memory.memory.standing import RulesEdit
from vault_memory.store.format.standing_file import in_force

_COMMAND_WORDS = ("list", "remove", "clear", "add", "show", "edit", "help")
_DISABLED = "standingInstructionsEnabled is false, so no conversation is given these."


@dataclass(frozen=True)
class RuleList:
    rules: list[str]
    warnings: tuple[str, ...]


def run(client: Client, words: Sequence[str]) -> RuleList | RulesEdit:
    """Carry out what was typed after `pin`: a new rule, `list`, `remove N` or `clear`."""
    store, caller, text = client.store, client.caller, " ".join(words)
    warnings = () if client.config.standing_instructions_enabled else (_DISABLED,)
    # A subcommand must be the whole text, so that "remove unused imports" is a rule.
    match text.lower().split():
        case [] | ["list"] if text.strip() or not words:
            return RuleList(standing.read(store), warnings)
        case ["clear"]:
            edit = standing.clear(store, caller)
        case ["remove", number] if number.removeprefix("-").isdecimal() and len(number) < 10:
            edit = standing.unpin(store, caller, int(number))
        case ["remove", *rest] if all(word.strip("#,.").isdecimal() for word in rest):
            raise UsageError(f"remove takes one rule's number, as `{hints.command('pin list')}` shows it.")
        # A mistake such as `pin ls` or `pin add "TEXT"` would otherwise reach every conversation as a rule.
        case _ if len(words) <= 2 and hints.closest_command(words[0], _COMMAND_WORDS):
            raise UsageError(
                "pin takes a rule, list, remove N or clear. To pin these words, give them as one quoted text."
            )
        case _:
            edit = standing.pin(store, caller, text)
    return replace(edit, warnings=(*edit.warnings, *warnings))


def lines(result: RuleList | RulesEdit) -> list[str]:
    """Return a result as text. A list of no rules has no lines."""
    if isinstance(result, RulesEdit):
        return [result.message]
    limit, left_out = len(in_force(result.rules)), click.style("  (over the limit, left out)", dim=True)
    return [
        f"{number}. {printable(rule)}{left_out if number > limit else ''}"
        for number, rule in enumerate(result.rules, start=1)
    ]
