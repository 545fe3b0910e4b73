"""Changes that wait for a person's review. No tool lets a model decide them."""

from vault_memory.learning.proposals.additions import Addition, propose_additions
from vault_memory.learning.proposals.branches import announcement, waiting
from vault_memory.learning.proposals.create import Suggestion, propose
from vault_memory.learning.proposals.proposal import Change, Proposal, Support

__all__ = [
    "Addition",
    "Change",
    "Proposal",
    "Suggestion",
    "Support",
    "announcement",
    "propose",
    "propose_additions",
    "waiting",
]
