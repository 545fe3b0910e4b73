"""Borrowing an installed host's model for a command in the shell. That is always the person's choice."""

from vault_memory.api.client import Client
from vault_memory.api.dialog import Dialog
from vault_memory.base.errors import VaultError
from vault_memory.base.job_queue import Job
from vault_memory.config.hosts import PROFILES, profile_for

_NONE = "none"


def installed_hosts() -> list[str]:
    return [name for name, host in PROFILES.items() if host.executable()]


def choose_host(client: Client, name: str | None, dialog: Dialog | None, sends: str) -> Job | None:
    """Return the host that is named, or else offer the installed ones if no model is set.

    `sends` says what the model would be given.
    """
    config, offered = client.config, installed_hosts()
    if not name and dialog and offered and not (config.llm_base_url or config.llm_command):
        details = f"No model is set. A host can lend its own, and its provider would be sent {sends}."
        answer = dialog.choose("Use the model of", [*offered, _NONE], details, default=_NONE)
        name = None if answer == _NONE else answer
    if not name:
        return None
    host = profile_for(name)
    if name not in offered:
        raise VaultError(
            f"{host.title} is not on PATH as `{host.program}`. Install it, or name another host."
        )
    return Job(host=name)
