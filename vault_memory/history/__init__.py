"""The vault's past: who changed what, and taking it back."""

from vault_memory.history.removed import removed_texts

__all__ = ["removed_texts"]
