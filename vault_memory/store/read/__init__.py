"""Reading the vault through its caches."""
