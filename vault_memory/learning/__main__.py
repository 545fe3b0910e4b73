"""The detached worker. Its one argument is the home."""

import sys

from vault_memory.learning.worker import drain
from vault_memory.paths import Home

drain(Home.locate(sys.argv[1]))
