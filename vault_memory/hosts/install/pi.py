"""Installing the extension in Selesai or Pi."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vault_memory.api.doctor import Findings
from vault_memory.base import resources
from vault_memory.base.paths import agent_dir, pi_dir
from vault_memory.hosts import launch
from vault_memory.hosts.install import hermes_takeover, pi_self_test
from vault_memory.hosts.install.edits import Change, File
from vault_memory.hosts.install.plan import Host, Offer
from vault_memory.store import Store


def host(name: str) -> Host:
    if name == "selesai":
        return _PiHost(name, "Selesai", agent_dir())
    return _PiHost(name, "Pi", pi_dir())


@dataclass
class _PiHost(Host):
    name: str
    title: str
    directory: Path

    @property
    def _loader(self) -> Path:
        # Selesai also loads Pi's extensions, and tells that two are one by the folder's name.
        return self.directory / "extensions" / "vault-memory" / "index.js"

    def changes(self, store: Store) -> Sequence[Change]:
        source = resources.HOOKS / "pi"
        how = {
            "host": self.name,
            "extension": str(source / "index.js"),
            "python": launch.PYTHON,
            "env": launch.environment(store.home),
        }
        text = (source / "loader.js").read_text(encoding="utf-8")
        text = text.replace('JSON.parse("LAUNCH")', json.dumps(how))
        loader = File(self._loader, text, "a file that loads the extension")
        return [loader, *(hermes_takeover.quieting(self, store.home) if self._has_predecessor(store) else ())]

    def offers(self, store: Store) -> Sequence[Offer]:
        return hermes_takeover.offers(self, store)

    def after_install(self, store: Store) -> Sequence[str]:
        if not self._has_predecessor(store):
            return ()
        return [
            "Where pi-hermes-memory is loaded, it is now quiet and the model is offered only our tools, "
            "as vault_memory_add and so on. The /memory-* commands are ours."
        ]

    def check(self, store: Store) -> Findings:
        return pi_self_test.examine(self, self._loader)

    def _has_predecessor(self, store: Store) -> bool:
        return self.name == "selesai" or hermes_takeover.is_used(self, store.home)  # Selesai bundles it
