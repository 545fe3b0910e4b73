"""Commit messages that carry more trailers than the usual four."""

from dataclasses import dataclass

from vault_memory.git.message import Message


@dataclass(frozen=True, kw_only=True)
class _Extended(Message):
    trailers: tuple[str, ...]

    def __str__(self) -> str:
        return super().__str__() + "".join(f"{trailer}\n" for trailer in self.trailers)


def with_trailers(message: Message, *trailers: str) -> Message:
    """Add lines of the form `Key: value`. Unlike details, they survive a subject that the scanner flags."""
    return _Extended(**vars(message), trailers=trailers)
