"""Damage each file of a real repository in each way, and see whether `doctor` gets the vault working again.

python -m tests.benchmarks.damage [--sample N] [--seed N] [--only PATTERN] [--no-remote] [GIT INIT OPTION]...
"""

import argparse
import os
import random
import re
import tempfile
import traceback
from pathlib import Path

from tests.maintenance.repair.damage import WAYS, World, said


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="keep to the cases whose FILE and WAY match")
    parser.add_argument("--no-remote", action="store_true")
    options, init_options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        os.chdir(folder)
        world = World(Path(folder), *init_options, synced=not options.no_remote)
        cases = [(name, way) for name in world.git_files() for way in WAYS]
        cases = [case for case in cases if re.search(options.only, " ".join(case))]
        cases = random.Random(options.seed).sample(cases, min(options.sample or len(cases), len(cases)))
        failed = partly_lost = 0
        for name, way in cases:
            try:
                checks = world.survive(name, way, options.seed)
            except Exception as error:  # noqa: BLE001
                failed += 1
                print(f"FAILED {name} {way}", *traceback.format_exception(error, limit=-1), flush=True)
            else:
                partly_lost += bool(re.search("lost|not (be brought|bring) back", said(checks, "warning")))
    print(f"{len(cases) - failed} of {len(cases)} work again; {partly_lost} reported a loss of old history.")
    raise SystemExit(bool(failed))


if __name__ == "__main__":
    main()
