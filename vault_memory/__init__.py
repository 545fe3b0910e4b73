"""Long-term memory for coding agents that its owner can read, edit, audit and sync.

The names in `__all__` are the public API. Every module is internal.
"""

# Every hook imports this file, so each name is loaded on first use, and not even `typing` is imported.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_memory.api.vault import Vault
    from vault_memory.base.errors import VaultError
    from vault_memory.learning.corrections.detection import is_correction
    from vault_memory.memory.entries.results import Written
    from vault_memory.scanner import Finding, scan
    from vault_memory.store.format.entry import Entry, Hit

__all__ = ["Entry", "Finding", "Hit", "Vault", "VaultError", "Written", "is_correction", "scan"]

_MODULES = {
    "Entry": "store.format.entry",
    "Finding": "scanner",
    "Hit": "store.format.entry",
    "Vault": "api.vault",
    "VaultError": "base.errors",
    "Written": "memory.entries.results",
    "is_correction": "learning.corrections.detection",
    "scan": "scanner",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
