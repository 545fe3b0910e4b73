"""Kills writes, accepts, imports and syncs at random moments, and checks what is left after each.

python -m tests.benchmarks.kills [--kills N]
"""

import argparse
import os
import random
import signal
import subprocess
import time
from collections import Counter
from itertools import count

from tests.benchmarks import workload
from tests.support import COMMAND, cli_json, git, write
from vault_memory import Vault
from vault_memory.base.paths import Home
from vault_memory.learning import proposals
from vault_memory.store import Store
from vault_memory.store.caller import Caller


class Trial:
    """Each operation prepares its input, and gives its arguments and the texts that it would bring in."""

    def __init__(self, scratch):
        self.scratch, self.vault, self.numbers = scratch, Vault.open(cwd=scratch), count()
        self.kept = set()
        git(scratch, "init", "-q", "--bare", "-b", "main", "remote.git")
        self.elsewhere = {"VAULT_MEMORY_HOME": str(scratch / "other")}
        assert cli_json("sync", "--remote", scratch / "remote.git")["success"]
        assert cli_json("init", "--from", scratch / "remote.git", env=self.elsewhere)["success"]

    def texts(self, how_many):
        return [f"Fact number {next(self.numbers)}" for _ in range(how_many)]

    def write(self):
        [text] = self.texts(1)
        return ["add", text], {text}

    def accept(self):
        entries = [self.vault.add(text, tier="extended").entry for text in self.texts(3)]
        changes = [proposals.Suggestion((entry,), f"{entry.text}, reworded", "Clearer") for entry in entries]
        caller = Caller(actor="trial", cwd=self.scratch)
        proposal = proposals.propose(Store(Home.locate()), caller, "Reword", changes)
        return ["review", "accept", proposal.id], {change.text for change in changes}

    def import_(self):
        texts = self.texts(20)
        folder = self.scratch / texts[0]
        for text in texts:
            write(folder, f"{text}.md", text)
        return ["import", "markdown", folder], set(texts)

    def sync(self):
        texts = self.texts(5)
        for text in texts:
            write(self.scratch / "other/vault", f"memory/extended/{text}.md", text)
        assert cli_json("sync", env=self.elsewhere)["success"]
        return ["sync"], set(texts)

    def check(self, brought, acknowledged):
        """The next write works, the operation happened whole or not at all, and nothing earlier is lost."""
        self.kept.add(self.vault.add(*self.texts(1), tier="extended").entry.text)
        present = {entry.text for entry in self.vault.entries()}
        landed = brought <= present
        assert landed or (not acknowledged and brought.isdisjoint(present))
        self.kept |= brought if landed else set()
        assert self.kept <= present
        assert git(self.vault.path, "status", "--porcelain") == ""
        assert "owner" not in git(self.vault.path, "log", "--first-parent", "-2", "--format=%an")
        git(self.vault.path, "fsck", "--connectivity-only")
        return landed


def run(arguments, seconds, kill):
    """Say whether the command finished before it could be killed."""
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            kill(process.pid, signal.SIGKILL)
    assert process.returncode in (0, -signal.SIGKILL), arguments
    return process.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills, rng = parser.parse_args().kills, random.Random(0)
    with workload.empty_home() as scratch:
        trial = Trial(scratch)
        for operation in (trial.write, trial.accept, trial.import_, trial.sync):
            outcomes, seconds = Counter(), None
            while outcomes["rolled back"] + outcomes["finished"] < kills // 4:
                arguments, brought = operation()
                # The first part of a run is only imports, where a kill proves nothing.
                limit, started = seconds and seconds * rng.uniform(0.4, 1), time.perf_counter()
                acknowledged = run(arguments, limit, rng.choice([os.kill, os.killpg]))
                seconds = time.perf_counter() - started if acknowledged else seconds * 1.02
                landed = trial.check(brought, acknowledged)
                outcomes["not killed" if acknowledged else "finished" if landed else "rolled back"] += 1
                if operation == trial.sync:
                    assert run(arguments, None, None)
            print(f"{operation.__name__.strip('_'):<8}{dict(outcomes)}", flush=True)
        print(f"All {len(trial.kept):,} acknowledged or finished memories are there.")


if __name__ == "__main__":
    main()
