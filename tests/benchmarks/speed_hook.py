"""Times each hook's whole process beside `python -c pass`, and weighs the Pi extension's child.

python -m tests.benchmarks.speed_hook [--runs N] [--memories N]
"""

import argparse
import json
import subprocess
import sys
from statistics import median

import psutil

from tests.benchmarks import workload
from tests.benchmarks.workload import Prose, compare, milliseconds
from tests.hosts.pi_support import child
from tests.hosts.scripted_hosts import settle, until
from tests.support import configure
from vault_memory.base.paths import Home
from vault_memory.hosts import launch
from vault_memory.learning import usage

HOOK = [*launch.PYTHON, "-m", "vault_memory", "hook", "claude-code"]  # as `install` writes it
CASES = (
    ("UserPromptSubmit", "policy-only"),
    ("UserPromptSubmit", "recall"),
    ("SessionStart", "policy-only"),
    ("Stop", "policy-only"),
    ("SessionEnd", "policy-only"),
)
TURNS = 60


def timed(command, stdin=""):
    def run():
        done = subprocess.run(command, input=stdin, text=True, capture_output=True, check=True)
        assert "systemMessage" not in done.stdout, done.stdout  # how a hook fails

    return milliseconds(run)


def time_hooks(home, scratch, runs):
    prose = Prose(1)
    for name, mode in CASES:
        configure(home, f'memoryMode = "{mode}"')
        bare, hook = [], []
        for _ in range(runs):
            event = {"hook_event_name": name, "session_id": "s", "cwd": str(scratch)}
            bare.append(timed([sys.executable, "-c", "pass"]))
            hook.append(timed(HOOK, json.dumps(event | {"prompt": prose.question()})))
            settle(scratch)
        compare(f"{name}, {mode}", median(hook), median(bare), "python -c pass")


def weigh_child(home, scratch, mode):
    """The child starts with no index. Each turn searches and saves, until a full folder is consolidated."""
    configure(home, f'memoryMode = "{mode}"')
    prose, sizes = Prose(2), []
    with child(scratch) as send:
        [process] = psutil.Process().children()

        def ask(method, **params):
            answer = send(method, **params)
            assert "result" in answer, str(answer)[:300]
            sizes.append(process.memory_info().rss / 2**20)

        for method in ("offer", "start", "skills"):
            ask(method)
        for _ in range(TURNS):
            ask("prompted", text=(question := prose.question()), model="")
            ask("context", prompt=question)
            ask("tool", name="memory_search", arguments={"query": question})
            ask("tool", name="memory_add", arguments={"target": "memory", "content": prose.note()})
            ask("turn_ended", tool_calls=2)
        # Asking also answers the child's calls to the model.
        until(lambda: ask("skills") or (usage.read(Home(home)).consolidated and not process.children()))
    settle(scratch)
    print(f"  {f'The Pi child, {mode}':<34}{median(sizes):>9,.0f} MB resident, and {max(sizes):.0f} at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--memories", type=int, default=10_000)
    options = parser.parse_args()
    print(f"{options.memories:,} memories")
    for mode in ("policy-only", "recall"):
        with workload.empty_home() as scratch:
            home = workload.filled_vault(options.memories, scratch).path.parent
            weigh_child(home, scratch, mode)
            if mode == "recall":
                time_hooks(home, scratch, options.runs)


if __name__ == "__main__":
    main()
