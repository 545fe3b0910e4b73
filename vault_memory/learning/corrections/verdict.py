"""Deciding whether a message is saved at once, reviewed with its context, or passed over."""

from dataclasses import dataclass

from vault_memory.base.text import utf8_size
from vault_memory.config.settings import Config
from vault_memory.learning.corrections import detection, rules
from vault_memory.learning.corrections.own_words import own_words

RULE_CHARS = 1000  # of the entry that one message gives
# In a longer message, "always" and "never" describe the task, unless most of it is rules.
_MESSAGE_BYTES = 600


@dataclass(frozen=True)
class Verdict:
    rule: str | None  # the words to save at once; None if a model must read the message with its context


def judge(message: str, config: Config) -> Verdict | None:
    """Return what to do with a user's message, or None if there is nothing to learn from it."""
    words = own_words(message)
    if detection.is_excluded(words, config):
        return None
    if detection.has_custom_triggers(config):
        return _judge_by_settings(words, config)
    found = _joined(rules.rules_in(words))
    if 0 < len(found) <= RULE_CHARS and utf8_size(words) <= max(_MESSAGE_BYTES, 2 * utf8_size(found)):
        return Verdict(found)
    return Verdict(None) if detection.may_correct(words, config) or rules.may_state_rule(words) else None


def stands_alone(text: str) -> bool:
    """Tell whether a saved correction holds a rule that is of use outside its conversation."""
    return bool(rules.rules_in(own_words(text), is_objection=True))


def _judge_by_settings(words: str, config: Config) -> Verdict | None:
    """The user's own patterns may be in any language, so what they match needs no form that we know."""
    if not detection.corrects(words, config):
        return None
    if found := rules.rules_in(words, is_objection=True):
        return Verdict(_joined(found))
    is_saved = detection.matches_custom_trigger(words, config) and not rules.needs_context(words)
    return Verdict(words if is_saved else None)


def _joined(sentences: list[str]) -> str:
    return "\n".join(dict.fromkeys(sentences))
