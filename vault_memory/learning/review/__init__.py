"""The model's review of a conversation."""
