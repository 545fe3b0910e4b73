"""What the hosts' front ends need from the vault, apart from the tools and the life cycle.

A prompt hook in the `recall` mode imports this module. The functions that it does not call import their
own code, which saves it about 13 ms.
"""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from vault_memory.api.client import Client
from vault_memory.base.errors import VaultError
from vault_memory.memory.skills import read
from vault_memory.store.format.skill_file import Skill

__all__ = ["Skill"]


def skill_folders(client: Client) -> list[Path]:
    """Return the folders of the skills that the caller may use, including those that we ship."""
    return read.host_folders(client.store, client.caller)


def skills_in(client: Client, folders: Collection[Path]) -> list[Skill]:
    """Return the caller's skills that are stored in these folders of the vault."""
    skills = read.list_skills(client.store, read.scopes_of(client.store, client.caller)) if folders else []
    return [skill for skill in skills if client.vault_path / skill.folder in folders]


def proposals_notice(client: Client) -> str | None:
    """Return the line that asks for a review, if any proposal is waiting."""
    from vault_memory.learning import proposals

    return proposals.announcement(client.store)


def context_inputs(client: Client) -> object:
    """Return a value that changes when the settings or the standing instructions do."""
    from vault_memory.memory import standing

    rules = None
    with suppress(VaultError):  # building the context warns about it
        rules = standing.read(client.store)
    return client.config, rules


def blocking_writes(client: Client) -> AbstractContextManager[object]:
    """Wait for a write in progress, and let no other start within the block."""
    from vault_memory.store.write.writer import exclusive

    return exclusive(client.store.vault) if (client.vault_path / ".git").exists() else nullcontext()
