"""Bringing the search index level, in a process of its own.

Building a large index takes memory that Python never gives back, and the child lives for hours.
"""

from vault_memory.base.paths import Home
from vault_memory.store import Store

if __name__ == "__main__":
    Store(Home.locate()).read(lambda view: view.update_index())
