"""Everything that runs git. `runner` does local work through GitPython, and `network` reaches remotes."""
