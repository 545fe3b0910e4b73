"""Background review: a model's pass over a conversation."""
