"""Searching past conversations."""
