"""Text analysis, queries and ranking. Nothing here knows about files or scopes."""
