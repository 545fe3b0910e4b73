"""Remembering, changing, forgetting and recalling entries."""
