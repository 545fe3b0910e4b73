"""The sentence model behind search by meaning."""
