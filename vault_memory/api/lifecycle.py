"""The life cycle of a conversation, which every host's front end reports to."""

from vault_memory.api.client import Client
from vault_memory.learning import background


def after_write(client: Client) -> None:
    """Start a worker for any consolidation that the write has queued. Never raises."""
    background.start(client.home, client.config)
