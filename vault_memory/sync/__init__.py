"""Keeping one vault on several machines, through the user's own git remote. `run.sync` is the entry point."""
