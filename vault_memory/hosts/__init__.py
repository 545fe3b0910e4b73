"""The coding agents that memory plugs into. A prompt hook imports this file, so it stays empty."""
