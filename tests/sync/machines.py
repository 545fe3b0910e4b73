"""Machines that share a remote."""

from tests.support import cli, cli_json, git, write
from vault_memory import Vault
from vault_memory.base.paths import Home
from vault_memory.store import Store
from vault_memory.sync.run import sync


class Machine:
    def __init__(self, home, remote):
        self.home, self.remote = home, str(remote)
        self.vault = Vault.open(home)
        self.path, self.store = self.vault.path, Store(Home(home))
        self.env = {"VAULT_MEMORY_HOME": str(home)}

    def sync(self):
        return sync(self.store, "test", self.remote)

    def cli(self, *arguments, **options):
        return cli(*arguments, env=self.env, **options)

    def json(self, *arguments, **options):
        return cli_json(*arguments, env=self.env, **options)

    def git(self, *arguments, **options):
        return git(self.path, *arguments, **options)

    def write(self, path, content):
        return write(self.path, path, content)

    def read(self, path):
        return (self.path / path).read_text()

    def commit_past_the_hooks(self, path, content, message="By hand"):
        self.write(path, content)
        self.git("add", "--all")
        self.git("commit", "--no-verify", "-m", message)

    def texts(self):
        return sorted(entry.text for entry in self.vault.entries())

    def head(self):
        return self.git("rev-parse", "HEAD")


def bare(folder):
    git(folder, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    return folder / "remote.git"


def pair(folder):
    """Two machines that have synced once."""
    remote = bare(folder)
    machines = Machine(folder / "laptop", remote), Machine(folder / "desktop", remote)
    sync_all(*machines)
    return machines


def sync_all(*machines):
    return [machine.sync() for machine in machines][-1]


def note(entry_id, body, **keys):
    return "".join(["---\n", *(f"{k}: {v}\n" for k, v in {"id": entry_id, **keys}.items()), f"---\n{body}\n"])
