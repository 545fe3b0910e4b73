"""Asking a language model: through its host, an HTTP endpoint or a command."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from vault_memory.base.errors import VaultError
from vault_memory.base.job_queue import Job

ANSWER_BYTES = 2_000_000


class ModelChoice(NamedTuple):
    name: str = ""  # empty for the host's default
    effort: str = ""
    is_override: bool = False  # the user named it, so it may be another provider's


@dataclass(frozen=True)
class ModelReply:
    text: str
    input_tokens: int = 0  # 0 when the route doesn't say
    output_tokens: int = 0
    cached_tokens: int = 0  # of the input; some providers count them in `input_tokens` too
    is_cut_off: bool = False


HostModel = Callable[[Job, ModelChoice, str, float], ModelReply | None]
"""Asks a running host's model, given a prompt and a timeout in seconds. None means it lacks the model."""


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
