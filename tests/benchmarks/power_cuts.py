"""Cuts the power during and just after each kind of change, and checks what is left.

python -m tests.benchmarks.power_cuts [--cuts N] [--file-system xfs] [--python OTHER_INSTALLATION]

Home is on a loop device, and a copy of its image holds just what had reached the disk. This needs
Linux and root, and mounts only in a namespace of its own.
"""

import argparse
import gc
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from tests.benchmarks import workload
from tests.support import cli_json, git, holds_anywhere, write
from vault_memory import Vault
from vault_memory.base.paths import Home
from vault_memory.learning import proposals
from vault_memory.store import Store
from vault_memory.store.caller import Caller

# Without these options ext4 would save some unflushed files for us, which other systems don't.
MOUNT_OPTIONS = {"ext4": "loop,noauto_da_alloc,commit=600", "xfs": "loop"}
MEGABYTES = {"ext4": 32, "xfs": 300}

# The command, which prints a dot before each step that changes a file or starts git.
STEPPING = """
import os, sys
from vault_memory.__main__ import main
def announce(event, arguments):
    if event in ("os.rename", "os.remove", "subprocess.Popen") and "/state/" not in str(arguments[0]):
        os.write(steps, b".")
steps = int(sys.argv.pop(1))
os.set_inheritable(steps, False)
sys.addaudithook(announce)
main()
"""

AFTER_THE_REBOOT = """
import gc
import json
from vault_memory import Vault
vault = Vault.open()
read = [entry.text for entry in vault.entries()]
added = vault.add("The first write after the reboot").entry
print(json.dumps([read, [entry.text for entry in vault.entries() if entry.id != added.id]]))
"""


@dataclass(frozen=True)
class Operation:
    arguments: list
    before: set  # the texts in the vault
    after: set
    finish: tuple = ()  # the command to run after the reboot, if it is one that a person would run again


class Bench:
    """Each operation prepares the disk, and every cut of it starts from a copy of that."""

    def __init__(self, scratch, file_system, python):
        self.scratch, self.file_system, self.python = scratch, file_system, python
        self.disk, self.remote = scratch / "disk", scratch / "remote.git"
        self.home = self.disk / "home"
        self.disk.mkdir()
        os.environ["VAULT_MEMORY_HOME"] = str(self.home)

    def creation(self):
        return Operation(["add", "The first fact"], set(), {"The first fact"})

    def write(self):
        _, texts = self.seed()
        return Operation(["add", "A new fact", "--tier", "extended"], texts, texts | {"A new fact"})

    def replace(self):
        entries, texts = self.seed()
        return Operation(["replace", entries[0].id, "Reworded"], texts, texts ^ {entries[0].text, "Reworded"})

    def accept(self):
        entries, texts = self.seed()
        changes = [proposals.Suggestion((entry,), f"{entry.text}, reworded", "Clearer") for entry in entries]
        proposal = proposals.propose(
            Store(Home.locate()), Caller(actor="trial", cwd=self.scratch), "All", changes
        )
        return Operation(["review", "accept", proposal.id], texts, {change.text for change in changes})

    def import_(self):
        _, texts = self.seed()
        notes = {f"Imported note {number}" for number in range(10)}
        for note in notes:
            write(self.scratch / "notes", f"{note}.md", note)
        return Operation(["import", "markdown", self.scratch / "notes"], texts, texts | notes)

    def sync(self):
        entries, texts = self.seed()
        elsewhere = {"VAULT_MEMORY_HOME": str(self.scratch / "other")}
        git(self.scratch, "init", "-q", "--bare", "-b", "main", self.remote)
        assert cli_json("sync", "--remote", self.remote)["success"]
        for arguments in (
            ("init", "--from", self.remote),
            ("add", "From there"),
            ("replace", entries[0].id, "Reworded there"),
            ("sync",),
        ):
            assert cli_json(*arguments, env=elsewhere)["success"]
        texts.add(Vault.open(cwd=self.scratch).add("From here").entry.text)
        return Operation(
            ["sync"], texts, texts ^ {entries[0].text, "Reworded there", "From there"}, ("sync",)
        )

    def purge(self):
        entries, texts = self.seed()
        arguments = ("purge", entries[1].id, "--yes")
        return Operation([*arguments], texts, texts - {entries[1].text}, arguments)

    def seed(self):
        vault = Vault.open(cwd=self.scratch)
        entries = [vault.add(f"Fact about {fruit}").entry for fruit in ("kiwis", "limes", "mangoes")]
        return entries, {entry.text for entry in entries}

    def prepare(self, make):
        image = self.scratch / "prepared.img"
        for folder in (self.remote, self.scratch / "prepared.git"):
            shutil.rmtree(folder, ignore_errors=True)
        image.write_bytes(b"")
        os.truncate(image, MEGABYTES[self.file_system] * 2**20)
        run(f"mkfs.{self.file_system}", "-q", image)
        with self.mounted("prepared.img"):
            operation = make()
        if self.remote.exists():
            self.remote.rename(self.scratch / "prepared.git")
        return operation

    def cut(self, operation, step=None, delay=0.0, *, busy=False):
        """Cut `delay` after a step begins, or else after the command ends. Give its steps and success.

        On a `busy` disk another program has just flushed, so names are saved ahead of their files' bytes.
        """
        self.copy("prepared.img", "running.img")
        if (self.scratch / "prepared.git").exists():
            shutil.rmtree(self.remote, ignore_errors=True)
            shutil.copytree(self.scratch / "prepared.git", self.remote)
        ours, theirs = os.pipe()
        command = [self.python, "-P", "-c", STEPPING, *map(str, [theirs, *operation.arguments])]
        with self.mounted("running.img"), os.fdopen(ours, "rb", buffering=0) as dots:
            process = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, pass_fds=[theirs], cwd=self.scratch
            )
            os.close(theirs)
            steps = 0
            while steps != step and dots.read(1):
                steps += 1
            with suppress(subprocess.TimeoutExpired):
                assert process.wait(delay if steps == step else None) == 0
            acknowledged = process.returncode == 0
            with frozen(process):
                if busy:
                    with (self.disk / "unrelated").open("wb") as file:
                        os.fsync(file.fileno())
                self.copy("running.img", "cut.img")
        return steps, acknowledged

    def check(self, operation, acknowledged):
        """Reboot, and say how the operation ended, or raise if anything is lost or damaged."""
        with self.mounted("cut.img"):
            read, written = map(set, json.loads(run(self.python, "-P", "-c", AFTER_THE_REBOOT)))
            landed = written == operation.after
            assert landed or not acknowledged, "an acknowledged change was lost"
            assert landed or written == operation.before, "part of a change was left"
            assert read == written, "a read showed a change that was then rolled back"
            if operation.finish and not acknowledged:
                self.finish(operation, landed)
            if operation.arguments[0] == "purge":
                [purged] = operation.before - operation.after
                assert not holds_anywhere(self.home, purged), "purged text is still on the disk"
            vault = self.home / "vault"
            assert git(vault, "status", "--porcelain") == "", "files differ from the last commit"
            assert "owner" not in git(vault, "log", "--format=%an"), "a change was taken for a hand edit"
            git(vault, "fsck", "--strict")
        return "acknowledged and kept" if acknowledged else "finished" if landed else "rolled back"

    def finish(self, operation, landed):
        command = (self.python, "-P", "-m", "vault_memory")
        if operation.arguments[0] != "purge":
            run(*command, *operation.finish)
        elif [*self.home.glob("data/purg*/*")]:
            run(*command, "purge", "--finish")
        elif not landed:
            run(*command, *operation.finish)
        assert operation.after <= {entry.text for entry in Vault.open(cwd=self.scratch).entries()}

    def copy(self, source, destination):
        run("cp", "--sparse=always", self.scratch / source, self.scratch / destination)

    @contextmanager
    def mounted(self, image):
        run("mount", "-o", MOUNT_OPTIONS[self.file_system], self.scratch / image, self.disk)
        try:
            yield
        finally:
            gc.collect()  # a vault that this process has dropped keeps its index open until then
            run("umount", self.disk)


@contextmanager
def frozen(process):
    """Stop a process and all that it has started, and kill them afterwards."""
    stopped = []
    waiting = [] if process.returncode is not None else [psutil.Process(process.pid)]
    while waiting:
        with suppress(psutil.NoSuchProcess):
            (member := waiting.pop()).suspend()
            stopped.append(member)
            # A parent that waits in vfork cannot stop before its child has gone on.
            while member.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
                time.sleep(0.001)
            waiting += member.children()
    try:
        yield
    finally:
        for member in stopped:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
        while any(map(is_alive, stopped)):
            time.sleep(0.01)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def run(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, (done.stderr or done.stdout).strip()[-300:]
    return done.stdout


def cuts_of(bench, make, number, rng):
    """Give the outcomes of a fifth of the cuts after success, and the rest spread evenly over the steps."""
    operation, after = bench.prepare(make), max(1, number // 5)
    steps = None
    for point in range(number):
        busy = point % 2 == 1
        if point < after:
            steps, acknowledged = bench.cut(operation, busy=busy)
            where = "after success"
        else:
            step = 1 + int(steps * (point - after + rng.random()) / (number - after))
            _, acknowledged = bench.cut(operation, step, rng.choice([0, rng.uniform(0, 0.05)]), busy=busy)
            where = f"at step {step} of {steps}"
        try:
            yield bench.check(operation, acknowledged)
        except AssertionError as error:
            print(f"  {where}{', busy' if busy else ''}: {str(error).strip()[:300]}", flush=True)
            yield "FAILED"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = ["creation", "write", "replace", "accept", "import_", "sync", "purge"]
    parser.add_argument("--cuts", type=int, default=200)
    parser.add_argument("--operations", nargs="+", choices=names, default=names)
    parser.add_argument("--file-system", choices=MOUNT_OPTIONS, default="ext4")
    parser.add_argument("--python", default=sys.executable, help="the installation to try")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.in_namespace:
        os.environ["PATH"] += f"{os.pathsep}/usr/sbin{os.pathsep}/sbin"
        os.execvp("unshare", ["unshare", "--mount", *sys.orig_argv, "--in-namespace"])

    rng, total = random.Random(options.seed), Counter()
    with workload.empty_home() as scratch:
        bench = Bench(scratch, options.file_system, options.python)
        for place, name in enumerate(options.operations):
            number = len(range(place, options.cuts, len(options.operations)))
            outcomes = Counter(cuts_of(bench, getattr(bench, name), number, rng))
            print(f"{name.strip('_'):<10}{dict(outcomes)}", flush=True)
            total += outcomes
    print(f"{total.total()} cuts: {dict(total)}")
    sys.exit(1 if total["FAILED"] else 0)


if __name__ == "__main__":
    main()
