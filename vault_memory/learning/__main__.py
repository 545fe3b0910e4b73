"""The detached worker. Its one argument is the home."""

import sys

from vault_memory.base.paths import Home
from vault_memory.learning.worker import drain

drain(Home.locate(sys.argv[1]))
