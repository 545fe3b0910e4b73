"""What Claude Code and Codex have in common: hooks, an MCP server and a folder of skills."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from vault_memory.api.doctor import Findings
from vault_memory.base import resources
from vault_memory.base.paths import Home
from vault_memory.hosts import launch, profiles
from vault_memory.hosts.install import hook_self_test, skill_links
from vault_memory.hosts.install.edits import Item, Setting
from vault_memory.hosts.install.plan import Host, receipt
from vault_memory.store import Store

SERVER = "vault-memory"


class HookedHost(Host):
    hooks_file: str  # the same name in the host's folder and among our templates

    def __init__(self) -> None:
        self.dialect = profiles.profile_for(self.name)
        self.directory = self.dialect.directory

    @property
    def hooks_path(self) -> Path:
        return self.directory / self.hooks_file

    def hooks(self, home: Home) -> Iterator[Item]:
        template = json.loads((resources.HOOKS / self.name / self.hooks_file).read_bytes())
        for event, (group,) in template["hooks"].items():
            group["hooks"][0]["command"] = self._hook_command(home, event)
            # The mark also fits the template's own command, should someone have copied it by hand.
            yield Item(self.hooks_path, ("hooks", event), group, mark=f"memory hook {self.name}")

    def server(self, home: Home) -> dict[str, object]:
        (program, *arguments), variables = _command("mcp"), launch.environment(home)
        return {
            "command": program,
            "args": arguments,
            **({"env": variables} if variables else {}),
        }

    def after_install(self, store: Store) -> Sequence[str]:
        skill_links.begin(store, self.dialect)
        return [f"Your global skills are linked into {self.dialect.skills}."]

    def after_uninstall(self, store: Store) -> Sequence[str]:
        skill_links.end(self.dialect)
        return []

    def check(self, store: Store) -> Findings:
        for change, _ in receipt(self):
            if isinstance(change, Item) and change.keys == ("hooks", "SessionStart"):
                yield from hook_self_test.hook(change.value["hooks"][0]["command"])
            elif isinstance(change, Setting) and change.keys[-1] == SERVER:
                yield from hook_self_test.server(change.value, store.home, self.name)

    def _hook_command(self, home: Home, event: str) -> str:
        """If Python is gone, a conversation starts with one warning, and the other hooks keep quiet."""
        variables = [f"{name}={shlex.quote(value)}" for name, value in launch.environment(home).items()]
        warning = {"systemMessage": f"vault-memory did not start. Run `vault-memory install {self.name}`."}
        otherwise = f"echo {shlex.quote(json.dumps(warning))}" if event == "SessionStart" else "true"
        return " ".join([*variables, shlex.join(_command("hook", self.name)), "||", otherwise])


def _command(*arguments: str) -> list[str]:
    return [*launch.PYTHON, "-m", "vault_memory", *arguments]
