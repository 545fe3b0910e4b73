"""The vault's format: what each path and each file means."""
