"""Changes that wait for a person. Nothing here is offered to a model as a tool."""

from vault_memory.proposals.drafting import Suggestion, propose
from vault_memory.proposals.proposal import Change, Proposal
from vault_memory.proposals.shelf import announcement, waiting

__all__ = ["Change", "Proposal", "Suggestion", "announcement", "propose", "waiting"]
