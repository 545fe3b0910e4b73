"""A server of the first release starts `python -m vault_memory.learning HOME`, also after an upgrade."""

import sys

from vault_memory.base.paths import Home
from vault_memory.learning.worker import drain
from vault_memory.maintenance.task_log import logged

home = Home.locate(sys.argv[1])
with logged(home, "learning"):
    drain(home)
