"""Reading a pi-hermes-memory directory, in any of its layouts."""
