"""Detecting and saving a user's corrections, with no model."""
