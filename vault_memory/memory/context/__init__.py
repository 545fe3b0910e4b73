"""The text that a host gives the model, always within a budget of characters."""
