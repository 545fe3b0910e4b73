"""Time the `sync` command for 10 changes in a large vault, with a remote on the same disk.

python -m tests.benchmarks.sync_speed [ENTRIES]
"""

import resource
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from tests.sync.machines import Machine, bare, note

ROUNDS = 3


def entry(number, ending="passes"):
    path = f"memory/extended/{2020 + number // 3000}-{number // 250 % 12 + 1:02}/service-{number}.md"
    body = f"Service {number} builds with target {number * 7} and its check {ending}."
    return path, note(f"e{number}", body, created="2026-01-01", updated="2026-01-01")


def timed(machine, *arguments):
    """Give seconds on the clock, and of processor time, which a busy machine disturbs less."""
    started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = machine.cli(*arguments)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(folder, size):
    laptop, desktop = (Machine(folder / name, bare(folder)) for name in "ab")
    for number in range(size):
        laptop.write(*entry(number))
    laptop.sync()
    times, numbers = defaultdict(list), iter(range(0, size, 7))
    times["init --from"].append(timed(desktop, "init", "--from", laptop.remote))

    def edit(machine, count):
        for _ in range(count):
            machine.write(*entry(next(numbers), "fails"))
        machine.cli("commit")

    for _ in range(ROUNDS):
        edit(laptop, 10)
        times["send 10"].append(timed(laptop, "sync"))
        times["receive 10"].append(timed(desktop, "sync"))
        edit(laptop, 5)
        edit(desktop, 5)
        laptop.sync()
        times["merge 5 with 5"].append(timed(desktop, "sync"))
        laptop.sync()
        times["nothing to do"].append(timed(laptop, "sync"))
    report(times)
    report({"purge an entry": [timed(laptop, "purge", "e1", "--yes")]})
    report({"sync --adopt": [timed(desktop, "sync", "--adopt")]})


def report(times):
    for name, runs in times.items():
        clock, processor = map(median, zip(*runs, strict=True))
        print(f"{name:16} {clock:6.2f} s   processor {processor:6.2f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10_000)
