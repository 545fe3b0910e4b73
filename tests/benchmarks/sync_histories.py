"""Run seeded histories on three clones and a bare remote.

python -m tests.benchmarks.sync_histories COUNT [--first SEED] [--model]
"""

import argparse
import tempfile
import time
from pathlib import Path

from tests.sync.histories import History, ModelClone, RealClone


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument(
        "--model", action="store_true", help="longer histories of the merge alone, without git"
    )
    options = parser.parse_args()
    clones, rounds = (ModelClone, 12) if options.model else (RealClone, 4)
    started, conflicted = time.monotonic(), 0
    for done, seed in enumerate(range(options.first, options.first + options.count), start=1):
        with tempfile.TemporaryDirectory() as folder:
            history = History(seed, clones.three(Path(folder)))
            try:
                history.run(rounds)
            except BaseException as error:
                error.add_note(f"The seed was {seed}.")
                raise
        conflicted += bool(history.flagged)
        if done % 10 == 0 or done == options.count:
            print(f"{done} held, {conflicted} with conflicts, {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
