"""Deciding what is kept of a conversation in which the user said something private."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from vault_memory.conversations.withholding import tags
from vault_memory.conversations.withholding.repeats import PrivateWords
from vault_memory.conversations.withholding.requests import request_in

Said = tuple[str, str]
"""A message's role and text. The user's reply to a dialog has the role `answer`."""


class Withholding:
    """What is withheld of a whole conversation, whose messages are given in order, by their lines.

    The agent's side of a private turn is withheld whole, since it may put the matter in other words.
    In later turns, it loses only the sentences that repeat the private text.
    """

    def __init__(self, messages: Mapping[int, Said]) -> None:
        prompts = _prompts(messages)
        self._starts = list(prompts)
        self._requested = _requested(prompts)
        self._private = self._requested | {line for line, text in prompts.items() if tags.private(text)}
        self.words = PrivateWords()
        self.texts: dict[int, str] = {}  # what is kept of each message, which may be nothing
        for line, (_, text) in messages.items():
            if line in self._private:
                self.words.hide([text] if line in self._requested else tags.private(text))
            if line in prompts:
                self.texts[line] = "" if line in self._requested else tags.public(text)
            else:
                self.texts[line] = self.of_agent(line, text)
            if self._private:
                self.words.reveal(self.texts[line])

    def of_agent(self, line: int, text: str) -> str:
        """Return what is kept of a reply, a tool call or a tool's output."""
        return "" if self.hides(line) else self.words.removed_from(tags.public(text))

    def spares(self, line: int, text: str) -> bool:
        return not self.hides(line) and self.of_agent(line, text) == text

    def hides(self, line: int) -> bool:
        """Tell whether a line belongs to a private turn."""
        turn = bisect_right(self._starts, line)
        return turn > 0 and self._starts[turn - 1] in self._private

    @property
    def ends_in_request(self) -> bool:
        return not self._requested.isdisjoint(self._starts[-1:])


def is_private(prompt: str) -> bool:
    """Tell whether a user's message has private tags, or asks not to be remembered."""
    return bool(tags.private(prompt) or request_in(prompt))


def kept(messages: Sequence[Said]) -> list[str | None]:
    """Return the text to keep of each message of a whole conversation, or None for one that is withheld."""
    return [text or None for text in Withholding(dict(enumerate(messages))).texts.values()]


def reaching_back(later_prompts: Sequence[str]) -> list[Said]:
    """Return the requests among these prompts that cover the turn before the first of them."""
    return [
        ("user", text)
        for index, text in enumerate(later_prompts)
        if (reach := request_in(text)) == "conversation" or (reach == "previous" and index == 0)
    ]


def _prompts(messages: Mapping[int, Said]) -> dict[int, str]:
    """Return the messages that start a turn. An answer in a private turn belongs to that turn."""
    prompts, latest = {}, ""
    for line, (role, text) in messages.items():
        if role == "user" or (role == "answer" and not is_private(latest)):
            prompts[line] = latest = text
    return prompts


def _requested(prompts: Mapping[int, str]) -> set[int]:
    """Return the lines of the requests not to remember, and of the messages that they point at."""
    lines = list(prompts)
    requested: set[int] = set()
    for index, text in enumerate(prompts.values()):
        if (reach := request_in(text)) == "conversation":
            return set(lines)
        if reach:
            first, last = index - (reach == "previous"), index + (reach == "following")
            requested.update(lines[max(first, 0) : last + 1])
    return requested
