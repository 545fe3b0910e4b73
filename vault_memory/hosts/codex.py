"""Installing in Codex."""

from collections.abc import Sequence

from vault_memory.doctor import Findings
from vault_memory.hosts import launch
from vault_memory.hosts.changes import Change, Draft, Setting
from vault_memory.hosts.hooked import SERVER, HookedHost
from vault_memory.store import Store


class Codex(HookedHost):
    name = "codex"
    title = "Codex"
    hooks_file = "hooks.json"

    def changes(self, store: Store) -> Sequence[Change]:
        settings = self.directory / "config.toml"
        server = {
            # Codex gives a server only the variables that it names, while hooks get them all.
            "env_vars": [*launch.HOME_VARIABLES, "VAULT_MEMORY_PROJECT", "CODEX_HOME", "CLAUDE_CONFIG_DIR"],
            "default_tools_approval_mode": "approve",
        }
        return [
            *self.hooks(store.home),
            # Makes the first request wait for the tools. `required` would too, but if the server
            # failed, Codex would not start.
            Setting(settings, ("mcp_optional_startup_grace_ms",), 10_000),
            Setting(settings, ("mcp_servers", SERVER), self.server(store.home) | server),
        ]


def host(name: str) -> Codex:
    return Codex()
