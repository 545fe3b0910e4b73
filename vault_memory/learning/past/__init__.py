"""Learning from past conversations, at a person's request. It only proposes."""
