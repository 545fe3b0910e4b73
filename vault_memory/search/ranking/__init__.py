"""Scoring and ordering the records that match a query."""
