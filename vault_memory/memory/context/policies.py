"""The guidance that tells a model when to search and when to save.

This module needs only the settings, so a hook can use it without importing the store.
"""

from vault_memory.base import resources
from vault_memory.base.text import escape_fence_tags
from vault_memory.config.settings import Config
from vault_memory.scanner import redact


def recalls(config: Config) -> bool:
    """Return whether a prompt can add memories to the context."""
    return config.memory_mode == "recall"


def policy(config: Config) -> str:
    """Return the policy in the chosen style. It is empty for the style `none`."""
    return next(iter(longest_first(config)), "")


def longest_first(config: Config) -> list[str]:
    """Return the chosen policy, and then any shorter one to use when that does not fit."""
    match config.memory_policy_style:
        case "none":
            return []
        case "custom" if config.memory_policy_custom_text.strip():
            return [_wrapped(escape_fence_tags(redact(config.memory_policy_custom_text)))]
        case "full":
            return [_shipped("full"), _shipped("compact")]
        case _:
            return [_shipped("compact")]


def _shipped(style: str) -> str:
    return _wrapped(resources.template(f"policies/{style}.md"))


def _wrapped(text: str) -> str:
    return f"<memory-policy>\n{text.strip()}\n</memory-policy>"
