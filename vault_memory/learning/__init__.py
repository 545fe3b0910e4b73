"""Learning from conversations: corrections, background review and consolidation."""
