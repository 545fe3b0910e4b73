"""A home that the released version made, and an installation that was then upgraded in place.

These tests install packages and need the repository's history, so they run only when they are named:
`pytest tests/upgrade`.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.conversations import hosts as transcripts
from tests.hosts.conftest import real_host  # noqa: F401
from tests.support import git, isolate, write

RELEASE = "cd14757"
CHECKOUT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Installation:
    """A virtual environment that holds vault-memory."""

    folder: Path

    @property
    def command(self):
        return str(self.folder / "bin/vault-memory")

    def install(self, source):
        if not self.folder.exists():
            subprocess.run([sys.executable, "-m", "venv", self.folder], check=True)
        options = ("--quiet", "--no-compile", "--constraint", CHECKOUT / "requirements.lock")
        subprocess.run([self.folder / "bin/pip", "install", *options, source], check=True)

    def python(self, program):
        return subprocess.check_output([self.folder / "bin/python", "-c", program], text=True)

    def run(self, *arguments):
        done = subprocess.run(
            [self.command, *map(str, arguments)], input="", capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def texts(self):
        return sorted(entry["text"] for entry in self.json("list")["entries"])


@dataclass(frozen=True)
class Machine:
    released: Installation  # stays at the release
    upgraded: Installation  # made the home while it was at the release
    user_home: Path
    snapshot: Path  # of `user_home`, before the upgrade


def use_everything(installation, user_home):
    """Leave one of each thing that a user stores."""
    run = installation.run
    git(user_home, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    write(user_home, "orchard/README.md", "An orchard")
    for host in ("pi", "claude-code", "codex"):
        run("install", host, "--yes")
    run("config", "set", "memoryMode", "recall")
    run("add", "Prefers short answers", "--target", "user")
    run("add", "Weights are stored in grams", "--project", "orchard", "--tag", "units")
    run("add", "Deploys go out on Tuesdays at nine")
    run("add", "Deploys go out on Tuesdays at nine.")
    run("consolidate", "--no-model")
    run("pin", "Ask before deleting any branch")
    run("skills", "create", "prune-trees", "Cut in winter.", "--description", "Pruning", "--scope", "global")
    run("sync", "--remote", user_home / "remote.git")
    write(Path(run("path").strip()), "memory/staging.md", "Staging resets every Monday")

    deleted = transcripts.pi("gone", "When do medlars ripen?", "After the first frost.")
    forgotten = transcripts.pi("private", "Where is the quince diary?", "In the shed.")
    run("sessions", "index")
    run("sessions", "forget", "private", "--yes")
    deleted.unlink()
    assert forgotten.exists()


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    git(folder, "clone", "--quiet", CHECKOUT, "release")
    git(folder / "release", "checkout", "--quiet", RELEASE)
    released, upgraded = Installation(folder / "released"), Installation(folder / "upgraded")
    released.install(folder / "release")
    upgraded.install(folder / "release")

    user_home = folder / "home"
    user_home.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, user_home)
        use_everything(upgraded, user_home)
    upgraded.install(CHECKOUT)
    return Machine(released, upgraded, user_home, user_home.rename(folder / "snapshot"))


@pytest.fixture(autouse=True)
def user_home(machine, monkeypatch):
    """The home folder as the release left it. No command of the new version has run in it."""
    shutil.rmtree(machine.user_home, ignore_errors=True)
    shutil.copytree(machine.snapshot, machine.user_home, symlinks=True)
    isolate(monkeypatch, machine.user_home)
    monkeypatch.chdir(machine.user_home / "orchard")
    return machine.user_home


@pytest.fixture
def home(user_home):
    return user_home / ".selesai/agent/vault-memory"


@pytest.fixture
def old(machine):
    return machine.released


@pytest.fixture
def new(machine):
    return machine.upgraded
