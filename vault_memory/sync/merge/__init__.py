"""Merging two machines' changes: trees, files and lines."""
