"""Settings, and what is known about each host.

The prompt hook imports `config.file` and `config.hosts`. Importing `settings` with them would add about
15 ms to its 55, so the names below are loaded on first use.
"""

from typing import TYPE_CHECKING

__all__ = [
    "CAP_KEYS",
    "FORMAT_VERSION",
    "SETTINGS",
    "TRUTH",
    "Config",
    "SettingSpec",
    "load",
    "setting_named",
]

if TYPE_CHECKING:
    from vault_memory.config.settings import (
        CAP_KEYS,
        FORMAT_VERSION,
        SETTINGS,
        TRUTH,
        Config,
        SettingSpec,
        load,
        setting_named,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from vault_memory.config import settings

        return getattr(settings, name)
