"""Long-term memory for coding agents that its owner can read, edit, audit and sync."""
