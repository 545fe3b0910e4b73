"""Asking a language model: through its host, an HTTP endpoint or a command."""

from collections.abc import Callable
from dataclasses import dataclass

from vault_memory.base.errors import VaultError

ANSWER_BYTES = 2_000_000


@dataclass(frozen=True)
class ModelReply:
    text: str
    input_tokens: int = 0  # 0 when the route doesn't say
    output_tokens: int = 0


Route = Callable[[str, float], ModelReply]
"""A way to reach a model. It takes a prompt and a timeout in seconds, and raises if no answer comes."""


class ModelError(VaultError):
    """The model could not be reached, or did not answer."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after

    @classmethod
    def timed_out(cls, seconds: float) -> "ModelError":
        return cls(f"The model timed out after {seconds:g} s. If it is slow, raise its timeout setting.")

    @classmethod
    def oversized(cls) -> "ModelError":
        return cls(f"The model's answer ran past {ANSWER_BYTES:,} bytes. Try another model.")
