"""The hook that a host runs for each event."""
