"""Settings and host profiles. The prompt hook imports `file` and `hosts`, so those import little."""
