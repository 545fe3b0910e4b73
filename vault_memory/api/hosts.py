"""What the hosts' front ends need from the vault, apart from the tools and the life cycle.

A prompt hook in the `recall` mode imports this module. The functions that it does not call import their
own code, which saves it about 13 ms.
"""

from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from vault_memory.api.client import Client
from vault_memory.base.errors import VaultError
from vault_memory.conversations.transcripts.noise import spoken
from vault_memory.learning.usage import describe_error, recording_errors, safe_message
from vault_memory.memory import standing
from vault_memory.memory.skills import read

__all__ = ["describe_error", "recording_errors", "safe_message", "spoken"]


def skill_folders(client: Client) -> list[Path]:
    """Return the folders of the skills that the caller may use, including those that we ship."""
    return read.host_folders(client.store, client.caller)


def proposal_ids(client: Client) -> set[str]:
    from vault_memory.learning import proposals

    return {proposal.id for proposal in proposals.waiting(client.store)}


def proposals_notice(client: Client) -> str | None:
    """Return the line that asks for a review, if any proposal is waiting."""
    from vault_memory.learning import proposals

    return proposals.announcement(client.store)


def context_inputs(client: Client) -> object:
    """Return a value that changes when the settings or the standing instructions do."""
    with suppress(VaultError):  # building the context warns about it
        return client.config, standing.read(client.store)
    return client.config, None


def blocking_writes(client: Client) -> AbstractContextManager[object]:
    """Wait for a write in progress, and let no other start within the block."""
    from vault_memory.store.write.writer import exclusive

    return exclusive(client.store.vault) if (client.vault_path / ".git").exists() else nullcontext()
