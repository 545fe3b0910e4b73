"""Asking a language model: through its host, an HTTP endpoint or a command."""

from collections.abc import Callable
from dataclasses import dataclass

from vault_memory.base.errors import VaultError

TASK_VARIABLE = "VAULT_MEMORY_TASK"
"""Set for a model's command, so that a host which runs as one does not learn in its turn."""

ANSWER_BYTES = 2_000_000


@dataclass(frozen=True)
class ModelReply:
    text: str
    input_tokens: int = 0  # 0 when the route doesn't say
    output_tokens: int = 0


Route = Callable[[str, float], ModelReply]
"""Answers a prompt within so many seconds, or raises."""


class ModelError(VaultError):
    """No answer came."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after

    @classmethod
    def late(cls, seconds: float) -> "ModelError":
        return cls(f"The model timed out after {seconds:g} s. If it is slow, raise its timeout setting.")

    @classmethod
    def oversized(cls) -> "ModelError":
        return cls(f"The model's answer ran past {ANSWER_BYTES:,} bytes. Try another model.")
