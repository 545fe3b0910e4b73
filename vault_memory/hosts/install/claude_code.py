"""Installing in Claude Code."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from vault_memory.api.doctor import Findings
from vault_memory.base.errors import VaultError
from vault_memory.base.text import plural
from vault_memory.hosts.install.edits import Change, Draft, Item, Setting
from vault_memory.hosts.install.hook_host import SERVER, HookedHost
from vault_memory.hosts.install.plan import Offer
from vault_memory.store import Store
from vault_memory.store.caller import Caller


class ClaudeCode(HookedHost):
    name = "claude-code"
    title = "Claude Code"
    hooks_file = "settings.json"

    def changes(self, store: Store) -> Sequence[Change]:
        servers = (self.directory if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        # Without alwaysLoad the tools hide behind tool search, and the first request does not wait for them.
        server = {"type": "stdio", **self.server(store.home), "alwaysLoad": True}
        tools = f"mcp__{SERVER}"
        return [
            *self.hooks(store.home),
            Item(self.hooks_path, ("permissions", "allow"), tools, mark=f'"{tools}"'),
            # Otherwise its own prompt sends the model to a second store, which no other host sees.
            Setting(self.hooks_path, ("autoMemoryEnabled",), False),
            Setting(servers, ("mcpServers", SERVER), server),
        ]

    def offers(self, store: Store) -> Sequence[Offer]:
        if not any(self.directory.glob("projects/*/memory/*.md")):
            return []
        return [Offer("Import the memories that Claude Code has kept so far?", partial(self._import, store))]

    def check(self, store: Store) -> Findings:
        if Draft().read_table(self.hooks_path).get("disableAllHooks"):
            yield "problem", f"disableAllHooks in {self.hooks_path} keeps the hooks from running. Remove it."
        yield from super().check(store)

    def _import(self, store: Store) -> str:
        from vault_memory.importers.run import from_claude_code

        caller = Caller(actor="cli", cwd=self.directory, global_only=True)
        try:
            report = from_claude_code(store, caller, self.directory, dry_run=False)
        except VaultError as error:  # the rest of the installation stands
            return f"Nothing was imported. {error} Then run `vault-memory import {self.name}`."
        why = f" `vault-memory import {self.name}` says what was skipped, and why." if report.skipped else ""
        return f"Imported {plural(len(report.imported), 'memory', 'memories')} from {self.title}.{why}"


def host(name: str) -> ClaudeCode:
    return ClaudeCode()
