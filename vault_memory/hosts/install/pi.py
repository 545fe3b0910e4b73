"""Installing the extension in Selesai or Pi."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from vault_memory.api.doctor import Findings
from vault_memory.base import resources
from vault_memory.config.hosts.pi import Pi
from vault_memory.hosts import launch
from vault_memory.hosts.install import hermes_takeover, pi_self_test
from vault_memory.hosts.install.edits import Change, File
from vault_memory.hosts.install.installer import Installer


class PiInstaller(Installer[Pi]):
    @property
    def _loader(self) -> Path:
        # Selesai also loads Pi's extensions, and skips one whose folder has a name that it has seen.
        return self.host.directory / "extensions" / "vault-memory" / "index.js"

    def changes(self) -> Sequence[Change]:
        source, home = resources.HOOKS / "pi", self.client.home
        settings = {
            "host": self.host.name,
            "extension": str(source / "index.js"),
            "python": launch.PYTHON,
            "env": launch.environment(home),
        }
        text = (source / "loader.js").read_text(encoding="utf-8")
        text = text.replace('JSON.parse("LAUNCH")', json.dumps(settings))
        loader = File(self._loader, text, "a file that loads the extension")
        return [loader, *hermes_takeover.changes(self.host, home)]

    def after_install(self, agrees: Callable[[str], bool]) -> Sequence[str]:
        return list(hermes_takeover.finish(self.host, self.client, agrees))

    def check(self) -> Findings:
        return pi_self_test.examine(self.host, self._loader)
