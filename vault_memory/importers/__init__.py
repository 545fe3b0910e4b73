"""Importing from other tools. Each source is read into an `ImportBatch`, and `apply` writes any batch."""
