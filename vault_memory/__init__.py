"""Long-term memory for coding agents that its owner can read, edit, audit and sync.

The names in `__all__` are the public API. Every module is internal.
"""

# The git hooks import this file on every commit, so each name is loaded when it is first used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_memory.entry import Entry, Hit
    from vault_memory.errors import VaultError
    from vault_memory.learning.detection import is_correction
    from vault_memory.memories.results import Written
    from vault_memory.scanner import Finding, scan
    from vault_memory.vault import Vault

__all__ = ["Entry", "Finding", "Hit", "Vault", "VaultError", "Written", "is_correction", "scan"]

_MODULES = {
    "Entry": "entry",
    "Finding": "scanner",
    "Hit": "entry",
    "Vault": "vault",
    "VaultError": "errors",
    "Written": "memories.results",
    "is_correction": "learning.detection",
    "scan": "scanner",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
