"""Skills: procedures kept as SKILL.md folders that every host can load."""

from vault_memory.memory.skills.files import folder, normalised, render, slug

__all__ = ["folder", "normalised", "render", "slug"]
