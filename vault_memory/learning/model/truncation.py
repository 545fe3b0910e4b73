"""Noticing that a server dropped part of a prompt. Ollama does so silently, but counts what it read."""

import re

from vault_memory.learning.model import ModelError, ModelReply

# A word takes at least one token. So do three characters from U+2E80 on, in scripts that have no spaces.
_WORD = re.compile(r"[0-9A-Za-z\u00c0-\u1fff]+|[\u2e80-\U0010ffff]{1,3}")
_MIN_COUNT = 1000  # a lower one is a placeholder, or leaves out a cached prompt without saying so
_CONTEXT_SIZES = [2**power for power in range(9, 18)]
_USUAL_TOKENS_PER_WORD = 1.25


def check(prompt: str, reply: ModelReply) -> None:
    read, words = reply.input_tokens, len(_WORD.findall(prompt))
    # Ollama cuts a prompt to its context's size, or to half of that and two tokens.
    fills_context = any(abs(read - size) <= 2 for size in _CONTEXT_SIZES)
    is_too_few = read >= _MIN_COUNT and read + reply.cached_tokens < words
    if is_too_few or (fills_context and read < words * _USUAL_TOKENS_PER_WORD):
        raise ModelError(
            f"The model's server truncated the prompt: it read {read:,} tokens of {words:,} words. "
            "Raise its context size (in Ollama, OLLAMA_CONTEXT_LENGTH) to llmContextTokens, "
            f"or run `vault-memory config set llmContextTokens {read}`."
        )
