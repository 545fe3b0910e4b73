"""Rare work that may rewrite history: purging text, and repairing a damaged repository."""
