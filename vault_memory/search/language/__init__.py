"""Text analysis and queries, shared by the searches of entries and of conversations."""
