"""A server of the first release starts `python -m vault_memory.learning HOME`, also after an upgrade."""

import sys

from vault_memory.base.paths import Home
from vault_memory.base.task_log import logged
from vault_memory.learning.worker import drain

home = Home.locate(sys.argv[1])
with logged(home, "learning"):
    drain(home)
