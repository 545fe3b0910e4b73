"""Time `log`, `why`, `undo` and `removed_texts` on a long history.

python -m tests.benchmarks.history [--commits N] [--plain]
"""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support import cli_json, git
from vault_memory import Vault
from vault_memory.base.paths import Home
from vault_memory.history.removed import removed_texts
from vault_memory.store import Store

START = 1_700_000_000
MONTHS = 24


def fill(vault, count, plain):
    """Commit `count` changes over two years: 90% adds, 7% replacements and 3% removals."""
    rng, stream, present = random.Random(0), [], {}
    for number in range(count):
        action = rng.choices(["add", "replace", "remove"], [90, 7, 3])[0] if len(present) > 1 else "add"
        name = f"e{number:09}" if action == "add" else rng.choice(list(present)[1:])
        month = number * MONTHS // count
        path = present.setdefault(
            name, f"memory/extended/{2024 + month // 12}-{month % 12 + 1:02}/note-{name}.md"
        )
        text = f"Service {number} listens on port {rng.randrange(1000, 9999)}."
        trailers = f"\nAction: {action}\nId: {name}\nActor: pi\nSession: s{number // 10}\n"
        message = f"{action.capitalize()} memory: {text}\n{'' if plain else trailers}"
        data = f"---\nid: {name}\ncreated: 2024-01-01\n---\n{text}\n"
        stream += [
            f"commit refs/heads/main\ncommitter pi <pi@localhost> {START + number * 6000} +0000\n",
            f"data {len(message)}\n{message}\n",
            "from refs/heads/main^0\n" if number == 0 else "",
            f"D {present.pop(name)}\n"
            if action == "remove"
            else f"M 644 inline {path}\ndata {len(data)}\n{data}\n",
        ]
    subprocess.run(["git", "-C", vault, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    git(vault, "reset", "--hard")


def median_ms(action, runs=5):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("--plain", action="store_true", help="commit without trailers, as plain git does")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        vault = Vault.open(home)
        fill(vault.path, options.commits, options.plain)
        vault.search("port")

        def run(*arguments):
            assert cli_json(*arguments, env={"VAULT_MEMORY_HOME": str(home)})["success"]

        for arguments in (
            ["show", "e000000000"],
            ["log"],
            ["log", "--diff"],
            ["why", "e000000000"],
            ["undo"],
        ):
            print(f"{' '.join(arguments):20}{median_ms(lambda a=arguments: run(*a)):7.0f} ms")
        store = Store(Home.locate(home))
        for label, runs in (("removed_texts, first", 1), ("removed_texts", 5)):
            print(f"{label:20}{median_ms(lambda: removed_texts(store), runs):7.0f} ms")


if __name__ == "__main__":
    main()
