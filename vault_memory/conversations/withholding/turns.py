"""Deciding what is kept of a conversation in which the user said something private."""

from collections.abc import Sequence
from typing import NamedTuple

from vault_memory.conversations.withholding import tags
from vault_memory.conversations.withholding.repeats import PrivateWords
from vault_memory.conversations.withholding.requests import request_in

Said = tuple[str, str]
"""A role and a text. Every role but "user" is the agent's side: a reply, a tool call or its output."""


class Withholding(NamedTuple):
    texts: list[str | None]  # what is kept of each message
    private_words: PrivateWords


def is_private(prompt: str) -> bool:
    """Tell whether a user's message has private tags, or asks not to be remembered."""
    return bool(tags.private(prompt) or request_in(prompt))


def kept(messages: Sequence[Said]) -> list[str | None]:
    """Return the text to keep of each message of a whole conversation, or None for one that is withheld."""
    if any(role == "user" and is_private(text) for role, text in messages):
        return withhold(messages).texts
    return [tags.public(text) or None for _, text in messages]


def withhold(messages: Sequence[Said]) -> Withholding:
    """The agent's side of a private turn is withheld whole, since it may put the matter in other words.

    In later turns, it loses only the sentences that repeat the private text.
    """
    requested = _requested(messages)
    texts: list[str | None] = []
    words, private = PrivateWords(), list[str]()
    for index, (role, text) in enumerate(messages):
        if role == "user":
            public, private = ("", [text]) if index in requested else (tags.public(text), tags.private(text))
            for piece in private:
                words.hide(piece)
        else:
            public = "" if private else words.removed_from(tags.public(text))
        words.reveal(public)
        texts.append(public or None)
    return Withholding(texts, words)


def _requested(messages: Sequence[Said]) -> set[int]:
    """Return the indexes of the user's requests not to remember, and of the messages that they point at."""
    prompts = [index for index, (role, _) in enumerate(messages) if role == "user"]
    requested: set[int] = set()
    for place, index in enumerate(prompts):
        if reach := request_in(messages[index][1]):
            first, last = place - (reach == "previous"), place + (reach == "following")
            requested.update(prompts[max(first, 0) : last + 1])
    return requested
