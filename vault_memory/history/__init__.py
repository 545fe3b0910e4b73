"""The vault's past: who changed what, and taking it back.

`audit` answers questions, `undoing` reverses commits, and `display` turns the answers into text.
"""

from vault_memory.history.removed import removed_texts

__all__ = ["removed_texts"]
