"""Every operation of vault-memory. The shell, MCP, hooks and Pi call this package and nothing below it."""
