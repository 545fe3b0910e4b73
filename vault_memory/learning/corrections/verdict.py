"""Deciding whether a message is saved at once, reviewed with its context, or passed over."""

import re
from dataclasses import dataclass

from vault_memory.config.settings import Config
from vault_memory.learning.corrections.detection import lesson


@dataclass(frozen=True)
class Verdict:
    rule: str | None  # the words to save at once; None if a model must read the message with its context


def judge(message: str, config: Config) -> Verdict | None:
    """Return what to do with a user's message, or None if there is nothing to learn from it."""
    if (text := lesson(message, config)) is None:
        return None
    return Verdict(text if stands_alone(text) else None)


def stands_alone(text: str) -> bool:
    """Tell whether a saved correction holds a rule that is of use outside its conversation."""
    is_general = re.search(r"(?i)\b(?:always|never|we use|stop \w+ing)\b|, not\b", text)
    return bool(is_general) and not re.search(r"(?i)\b(?:it|that|this|other)\b", text)
