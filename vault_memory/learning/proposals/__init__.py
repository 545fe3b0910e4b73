"""Changes that wait for a person's review. No tool lets a model decide them."""

from vault_memory.learning.proposals.branches import announcement, waiting
from vault_memory.learning.proposals.create import Suggestion, propose
from vault_memory.learning.proposals.proposal import Change, Proposal

__all__ = ["Change", "Proposal", "Suggestion", "announcement", "propose", "waiting"]
