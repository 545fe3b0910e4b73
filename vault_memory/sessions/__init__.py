"""Search over past conversations. `archive.Archive` is the way in."""

from vault_memory.sessions.noise import TASK_MARKER

__all__ = ["TASK_MARKER"]
