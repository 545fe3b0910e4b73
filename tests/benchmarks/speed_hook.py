"""Time each hook's whole process beside `python -c pass`.

python -m tests.benchmarks.speed_hook [--runs N]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.hosts.scripted_hosts import settle
from tests.support import COMMAND, cli, configure

CASES = (
    ("UserPromptSubmit", "policy-only"),
    ("UserPromptSubmit", "recall"),
    ("SessionStart", "policy-only"),
    ("Stop", "policy-only"),
    ("SessionEnd", "policy-only"),
)


def milliseconds(command, stdin=""):
    started = time.perf_counter()
    subprocess.run(command, input=stdin, text=True, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000


def measure(user_home, runs):
    home = user_home / "memory"
    os.environ.update(HOME=str(user_home), VAULT_MEMORY_HOME=str(home))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    cli("add", "The login page is rendered on the server")
    for name, mode in CASES:
        configure(home, f'memoryMode = "{mode}"')
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(user_home)}
        event["prompt"] = "Please add a test for the login page"
        bare, hook = [], []
        for _ in range(runs):
            bare.append(milliseconds([sys.executable, "-c", "pass"]))
            hook.append(milliseconds([*COMMAND, "hook", "claude-code"], json.dumps(event)))
            settle(user_home)
        ours, theirs = statistics.median(hook), statistics.median(bare)
        print(f"{name:17} {mode:12} {ours:6.1f} ms, {ours / theirs:4.1f} times the {theirs:.1f} ms of Python")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), parser.parse_args().runs)
