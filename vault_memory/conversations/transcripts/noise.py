"""Tells what people and models said from what hosts and memory tools put in their mouths."""

import re

TASK_MARKER = "<vault-memory-task>"
"""A conversation whose first user message starts with this is one of our own background runs."""

_HERMES_TASKS = (
    "Review the conversation above and consider ",
    "[System: The session is being compressed.",
    "The memory is at capacity. Review the current entries",
    "The user just corrected you. Review what went wrong",
)
_HOST_NOTICES = (
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "[Request interrupted by user",
)
_INJECTED = re.compile(
    "<(memory-context|standing-instructions|memory-policy|available-memory-tools|system-reminder"
    "|environment_context|user-prompt-submit-hook|ide_opened_file|ide_selection|skill(?= name=))[ >]"
)
_COPY_HINT = re.compile(r"⧉ copy (?:assistant|user): /cp [0-9a-f]+\s*\Z")
_ATTACHED_FILE = re.compile(r'\A<file name="[^"\n]*">\s*')  # how Pi wraps a prompt given as @FILE


def spoken(text: str) -> str:
    """The text of a message without injected blocks; empty when it is only a host's notice."""
    if "<" in text or "⧉" in text:
        text = _COPY_HINT.sub("", _without_blocks(text))
    text = text.strip()
    return "" if text.startswith(_HOST_NOTICES) else text


def is_background_task(first_user_message: str) -> bool:
    return _ATTACHED_FILE.sub("", first_user_message).startswith((TASK_MARKER, *_HERMES_TASKS))


def _without_blocks(text: str) -> str:
    """A tag that is never closed is being talked about, so it stays."""
    kept: list[str] = []
    unclosed: set[str] = set()  # remembered, so that a flood of such tags takes linear time
    position = 0
    for opening in _INJECTED.finditer(text):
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
