"""The text that a host gives the model, always within a budget of characters.

A prompt hook runs before every prompt, and by default has nothing to add. So `recalls` and `policy`
need only the settings, and the store is imported when it is first used.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from vault_memory.memory.context.policies import policy

if TYPE_CHECKING:
    from vault_memory.config.settings import Config
    from vault_memory.memory.context.assembly import Context
    from vault_memory.store import Store
    from vault_memory.store.caller import Caller

__all__ = ["build", "policy", "recall", "recalls", "session_start"]


def recalls(config: Config) -> bool:
    """Tell whether a prompt can add anything."""
    return config.memory_mode == "recall"


def build(store: Store, caller: Caller, *, prompt: str | None = None, budget: int | None = None) -> Context:
    """Everything at once: the session's start, with what `prompt` recalls."""
    from vault_memory.memory.context import assembly

    return assembly.whole(store, caller, prompt if recalls(store.config) else None, budget)


def session_start(store: Store, caller: Caller, *, budget: int | None = None) -> Context:
    """The policy, or the memories under `legacy-inject`, and then the standing instructions."""
    return build(store, caller, budget=budget)


def recall(store: Store, caller: Caller, prompt: str, *, budget: int | None = None) -> Context:
    """The few memories that bear on one prompt. It is empty when none does, and in the other modes."""
    from vault_memory.memory.context import assembly

    return assembly.recalled(store, caller, prompt if recalls(store.config) else "", budget)
