"""The vault's history: `audit` shows who changed what, and `undo` reverses changes."""
