"""Installing in Codex."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from vault_memory.api.doctor import Findings
from vault_memory.hosts import launch
from vault_memory.hosts.install import settings_files
from vault_memory.hosts.install.edits import Change, Draft, Item, Setting
from vault_memory.hosts.install.hook_host import SERVER, HookedHost
from vault_memory.hosts.install.plan import receipt
from vault_memory.store import Store

_STARTUP_SECONDS = 30
_TRUST = "Codex skips hooks until you trust them. Start `codex` in a terminal, and it will ask."


class Codex(HookedHost):
    name = "codex"
    title = "Codex"
    hooks_file = "hooks.json"

    def changes(self, store: Store) -> Sequence[Change]:
        server = {
            # Codex gives a server only the variables that it names, while hooks get them all.
            "env_vars": [*launch.HOME_VARIABLES, "VAULT_MEMORY_PROJECT", "CODEX_HOME", "CLAUDE_CONFIG_DIR"],
            "default_tools_approval_mode": "approve",
            "startup_timeout_sec": _STARTUP_SECONDS,
        }
        return [
            *self.hooks(store.home),
            # Makes the first request wait for the tools. `required` would too, but if the server
            # failed, Codex would not start.
            Setting(self._settings, ("mcp_optional_startup_grace_ms",), _STARTUP_SECONDS * 1000),
            Setting(self._settings, ("mcp_servers", SERVER), self.server(store.home) | server),
        ]

    def after_install(self, store: Store) -> Sequence[str]:
        return [*super().after_install(store), *([] if self._trusts_hooks() else [_TRUST])]

    def check(self, store: Store) -> Findings:
        if self._setting("features", "hooks") is False:
            yield "problem", f"features.hooks in {self._settings} keeps the hooks from running. Remove it."
        elif not self._trusts_hooks():
            yield "warning", _TRUST
        yield from super().check(store)

    @property
    def _settings(self) -> Path:
        return self.directory / "config.toml"

    def _setting(self, *keys: str) -> object:
        return settings_files.at(Draft().read_table(self._settings), keys)

    def _trusts_hooks(self) -> bool:
        """Trust is the user's to give. Codex records it by the hook's file, event and position."""
        return all(
            self._setting("hooks", "state", key, "trusted_hash")
            and self._setting("hooks", "state", key, "enabled") is not False
            for key in self._hook_keys()
        )

    def _hook_keys(self) -> Iterator[str]:
        draft = Draft()
        for change, _ in receipt(self):
            if isinstance(change, Item) and change.holds(draft):
                groups = settings_files.at(draft.read_table(change.path), change.keys)
                event = re.sub("(?<=.)(?=[A-Z])", "_", change.keys[-1]).lower()
                yield f"{self.hooks_path}:{event}:{groups.index(change.value)}:0"


def host(name: str) -> Codex:
    return Codex()
