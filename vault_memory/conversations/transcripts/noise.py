"""Removing the text that hosts and memory tools add to messages.

Every host's rules apply to every message, because a prompt may be pasted from another host.
"""

import re

from vault_memory.conversations.transcripts.hosts import READERS

TASK_MARKER = "<vault-memory-task>"
"""A conversation whose first user message starts with this is one of our own background runs."""

_HERMES_TASKS = (
    "Review the conversation above and consider ",
    "[System: The session is being compressed.",
    "The memory is at capacity. Review the current entries",
    "The user just corrected you. Review what went wrong",
)
_OUR_TAGS = ("memory-context", "standing-instructions", "memory-policy", "available-memory-tools")

_TAGS = (*_OUR_TAGS, *(tag for reader in READERS for tag in reader.injected_tags))
_INJECTED = re.compile(f"<({'|'.join(_TAGS)})[ >]")
_RELAYED = re.compile(f"(?m)^<({'|'.join(tag for reader in READERS for tag in reader.relayed_tags)})[ >]")
_RELAYED_OPENING = re.compile("|".join(opening for reader in READERS for opening in reader.relayed_openings))
# Hosts keep adding envelopes. One that we don't know is named like a notice, or names its sender.
_ENVELOPE = re.compile(
    r"<([a-z_-]{1,40}[_-](?:notification|reminder|message(?= (?:from|sender|source|\w+_id)=)))[ >]"
)
_PASTE = re.compile(r'<pasted_content id="(\w+)">\n.*?(?:</pasted_content id="\1">|\Z)', re.DOTALL)
_NOTICES = tuple(notice for reader in READERS for notice in reader.notices)
_TRAILERS = tuple(pattern for reader in READERS for pattern in reader.trailers)
_PROMPT_WRAPPERS = tuple(pattern for reader in READERS for pattern in reader.prompt_wrappers)


def spoken(text: str) -> str:
    """Return the user's own words in a message that has the user's role. There may be none."""
    text = _without_additions(text)
    if is_background_task(text):
        return text
    if "<" in text and not text.startswith(_NOTICES):
        text = _without_blocks(text, _RELAYED).strip()
    for reader in READERS:
        text = reader.unwrapped(text).lstrip()
    is_envelope = _ENVELOPE.match(text) and not _without_blocks(text, _ENVELOPE).strip()
    return "" if is_envelope or text.startswith(_NOTICES) or _RELAYED_OPENING.match(text) else text


def without_pastes(text: str) -> str:
    """Remove what the host marks as pasted. It is worth finding, but the user did not write it."""
    return _PASTE.sub("", text).strip()


def without_injections(text: str) -> str:
    """Return a message's text without injected blocks, or an empty text if it is a host's notice."""
    text = _without_additions(text)
    return "" if text.startswith(_NOTICES) else text


def is_background_task(first_user_message: str) -> bool:
    for wrapper in _PROMPT_WRAPPERS:
        first_user_message = wrapper.sub("", first_user_message)
    return first_user_message.startswith((TASK_MARKER, *_HERMES_TASKS))


def _without_additions(text: str) -> str:
    if "<" in text:
        text = _without_blocks(text, _INJECTED)
    for trailer in _TRAILERS:
        text = trailer.sub("", text)
    return text.strip()


def _without_blocks(text: str, openings: re.Pattern[str]) -> str:
    """Remove whole blocks. A tag that is never closed is only being mentioned, so it stays."""
    kept: list[str] = []
    unclosed: set[str] = set()  # remembered, so that a flood of such tags takes linear time
    position = 0
    for opening in openings.finditer(text):
        closing = f"</{opening[1]}>"
        if opening.start() < position or closing in unclosed:
            continue
        end = text.find(closing, opening.end())
        if end < 0:
            unclosed.add(closing)
        else:
            kept.append(text[position : opening.start()])
            position = end + len(closing)
    return "".join(kept) + text[position:]
