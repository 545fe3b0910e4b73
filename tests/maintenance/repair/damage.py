"""A vault with some history, ways to damage its repository, and what must hold after `doctor`."""

import random
import shutil

from tests.history.support import files
from tests.support import git
from tests.sync.machines import Machine
from vault_memory.api import doctor
from vault_memory.git import remote
from vault_memory.git.repository import Repository
from vault_memory.history import audit
from vault_memory.learning import proposals
from vault_memory.store.caller import Caller
from vault_memory.sync.run import sync


def _garble(data, chance):
    at = chance.randrange(len(data)) if data else 0
    return data[:at] + chance.randbytes(8) + data[at + 8 :]


WAYS = {
    "empty": lambda data, chance: b"",
    "zeros": lambda data, chance: bytes(len(data)),
    "cut": lambda data, chance: data[: chance.randrange(len(data) or 1)],
    "garbled": _garble,
    "missing": lambda data, chance: None,
}


def damage(file, way, seed=0):
    data = WAYS[way](file.read_bytes(), random.Random(seed))
    mode = file.stat().st_mode
    file.unlink()
    if data is not None:
        file.write_bytes(data)
        file.chmod(mode)


def loose(machine, name):
    found = machine.git("rev-parse", name)
    return machine.path / ".git/objects" / found[:2] / found[2:]


def examine(machine, **options):
    return doctor.examine(machine.vault._client, **options)


def said(checks, state):
    return "\n".join(check.detail for check in checks if check.state == state)


def repaired(machine):
    """Run doctor, demand a sound repository with no file changed, and give the checks."""
    before = files(machine.vault)
    checks = examine(machine)
    assert not said(checks, "problem"), said(checks, "problem")
    assert files(machine.vault) == before
    machine.git("fsck", "--full")
    return checks


class World:
    """A laptop with packed, loose, synced and unsynced commits, a proposal and a hand edit."""

    def __init__(self, folder, *init_options, synced=True):
        self.live, self._saved = folder / "live", folder / "saved"
        hashes = [option for option in init_options if "object-format" in option]
        self.remote = self.live / "remote.git"
        git(folder, "init", "-q", "--bare", "-b", "main", *hashes, self.remote)
        git(folder, "init", "-q", "-b", "main", "--template=", *init_options, self.live / "laptop/vault")
        laptop, self.synced = self.laptop(), synced
        deploys = laptop.vault.add("Deploys go out on Tuesdays").entry
        laptop.vault.replace(deploys.id, "Deploys go out on Mondays")
        if synced:
            laptop.sync()
        laptop.git("gc", "-q")
        port = laptop.vault.add("Postgres listens on port 5432").entry
        if synced:
            laptop.sync()
            self._change_the_remote(folder)
        laptop.vault.replace(port.id, "Postgres listens on port 5433")
        linter = laptop.vault.add("The linter is flake8").entry
        laptop.vault.replace(linter.id, "The linter is ruff")
        retire = proposals.Suggestion((laptop.vault.get(linter.id),), None, "It is in the README.")
        proposals.propose(laptop.store, Caller(actor="test", cwd=folder), "Tidy", [retire])
        laptop.vault.add("Staging is called orchard")
        laptop.write("memory/by-hand.md", "Backups run at night")
        remote.back_up_config(Repository(laptop.path))
        shutil.copytree(self.live, self._saved, symlinks=True)

    def _change_the_remote(self, folder):
        git(folder, "clone", "-q", self.remote, "other")
        (folder / "other/memory/from-afar.md").write_text("The office is in Lyon")
        for command in (("add", "--all"), ("commit", "-qm", "From afar"), ("push", "-q")):
            git(folder / "other", *command)

    def laptop(self):
        return Machine(self.live / "laptop", self.remote)

    def fresh(self):
        shutil.rmtree(self.live)
        shutil.copytree(self._saved, self.live, symlinks=True)
        return self.laptop()

    def git_files(self):
        root = self._saved / "laptop/vault/.git"
        return sorted(str(file.relative_to(root)) for file in root.rglob("*") if file.is_file())

    def survive(self, name, way, seed=0):
        """Damage one file, and demand that doctor gets writes, search, log and sync working again."""
        laptop = self.fresh()
        texts, head = laptop.texts(), laptop.head()
        damage(laptop.path / ".git" / name, way, seed)
        checks = repaired(laptop)
        if head not in laptop.git("rev-list", "HEAD") or not proposals.waiting(laptop.store):
            assert name.startswith(("objects", "reftable")), "only objects are without a second copy"
            assert said(checks, "warning") or "are gone" in said(checks, "repaired"), "a loss was not told"
            assert not (self.synced and name.startswith("objects/pack")), "the remote has that pack"
        laptop.vault.add("Written afterwards")
        assert [hit.entry.text for hit in laptop.vault.search("postgres")] == [
            "Postgres listens on port 5433"
        ]
        assert "afterwards" in audit.newest(laptop.store, audit.LogFilter(), 100, diffs=True)[0].subject
        texts.append("Written afterwards")
        if self.synced:
            sync(laptop.store, "test")
            texts.append("The office is in Lyon")
            assert git(self.remote, "rev-parse", "main") == laptop.head()
            git(self.remote, "fsck", "--full")
        assert laptop.texts() == sorted(texts)
        assert laptop.git("status", "--porcelain") == ""
        laptop.git("fsck", "--full")
        return checks
