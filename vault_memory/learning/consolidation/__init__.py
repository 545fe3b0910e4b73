"""Proposing a tidier set of entries."""
