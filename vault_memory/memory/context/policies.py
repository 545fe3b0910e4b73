"""The guidance that tells a model when to search and when to save."""

from vault_memory.base import resources
from vault_memory.base.text import escape_fence_tags
from vault_memory.config.settings import Config


def policy(config: Config) -> str:
    """The policy in the chosen style. It is empty for the style `none`."""
    return next(iter(longest_first(config)), "")


def longest_first(config: Config) -> list[str]:
    """The chosen policy, and then any shorter one that may stand in when space is tight."""
    match config.memory_policy_style:
        case "none":
            return []
        case "custom" if config.memory_policy_custom_text.strip():
            return [_custom(config.memory_policy_custom_text)]
        case "full":
            return [_shipped("full"), _shipped("compact")]
        case _:
            return [_shipped("compact")]


def _custom(text: str) -> str:
    from vault_memory.scanner import redact

    return _wrapped(escape_fence_tags(redact(text)))


def _shipped(style: str) -> str:
    return _wrapped(resources.template(f"policies/{style}.md"))


def _wrapped(text: str) -> str:
    return f"<memory-policy>\n{text.strip()}\n</memory-policy>"
