"""Noticing that a server dropped part of a prompt. Ollama does so silently, but counts what it read."""

import re

from vault_memory.base.text import utf8_size
from vault_memory.learning.model import ModelError, ModelReply
from vault_memory.learning.model.prompts import BYTES_PER_TOKEN

# A word takes at least one token. So do three characters from U+2E80 on, in scripts that have no spaces.
_WORD = re.compile(r"[0-9A-Za-z\u00c0-\u1fff]+|[\u2e80-\U0010ffff]{1,3}")
_MIN_COUNT = 1000  # a lower one is a placeholder, or leaves out a cached prompt without saying so
_CONTEXT_SIZES = [2**power for power in range(9, 18)]


class TruncatedError(ModelError):
    def __init__(self, tokens_read: int) -> None:
        super().__init__(
            f"The model's server truncated the prompt: it read only {tokens_read:,} tokens. "
            "For a day, prompts will be smaller. Raise its context size (in Ollama, OLLAMA_CONTEXT_LENGTH) "
            f"to llmContextTokens, or run `vault-memory config set llmContextTokens {tokens_read}`."
        )
        self.tokens_read = tokens_read


def check(prompt: str, reply: ModelReply) -> None:
    read, words = reply.input_tokens, len(_WORD.findall(prompt))
    # Ollama cuts a prompt to its context's size, or to half of that and two tokens. A whole prompt seldom
    # has just that count, so a high estimate will do, if a smaller prompt can then get under it.
    if any(abs(read - context) <= 2 for context in _CONTEXT_SIZES):
        is_truncated = read < (utf8_size(prompt) // BYTES_PER_TOKEN if read > 2 * _MIN_COUNT else words)
    else:
        is_truncated = read >= _MIN_COUNT and read + reply.cached_tokens < words
    if is_truncated:
        raise TruncatedError(read)
