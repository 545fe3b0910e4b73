"""Changing the vault: locks, transactions and the journal."""
