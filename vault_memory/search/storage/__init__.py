"""The Whoosh index on disk."""
