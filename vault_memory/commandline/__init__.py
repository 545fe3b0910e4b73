"""What the shell and Pi's slash commands share: declaring and parsing commands, and those that both run."""
