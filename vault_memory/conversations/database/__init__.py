"""The file sessions.db, which holds the indexed conversations."""
