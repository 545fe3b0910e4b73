"""The former name of `rows`, for the modules that still import it."""

from vault_memory.sessions.rows import conversations, transaction

__all__ = ["conversations", "transaction"]
