"""The slash commands. `slash_commands` lists and runs them."""
