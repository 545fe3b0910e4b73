"""Starting work that outlives the process that asks for it."""

import sys
from pathlib import Path


def detach(module: str, folder: Path) -> None:
    """Run one of our modules in a session of its own, with `folder` as its argument. Return at once."""
    import subprocess
    from threading import Thread

    process = subprocess.Popen(
        # -P keeps the working directory off the import path, so that nothing there is executed.
        [sys.executable, "-P", "-m", module, str(folder)],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
    Thread(target=process.wait, daemon=True).start()  # or a server would collect zombies
