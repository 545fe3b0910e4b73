"""Checking the vault's git repository, and repairing it without losing anyone's text."""
