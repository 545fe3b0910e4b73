"""What a user keeps out of memory within a conversation: private tags, and requests not to remember."""
