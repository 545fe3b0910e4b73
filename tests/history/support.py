"""What the tests of history and of proposals share."""

from tests.support import git, write
from vault_memory import Vault
from vault_memory.base.paths import Home
from vault_memory.store import Store


def store_of(vault):
    return Store(Home.locate(vault.path.parent))


def speaking(vault, session, actor="pi"):
    """The same vault, as one conversation of a host sees it."""
    return Vault.open(vault.path.parent, actor=actor, session=session)


def files(vault):
    """Every file's bytes."""
    paths = (path for path in vault.path.rglob("*") if path.is_file())
    return {
        str(path.relative_to(vault.path)): path.read_bytes() for path in paths if ".git" not in path.parts
    }


def commit_by_hand(vault, message, changes):
    """Save or delete files, and commit them with plain git and past the hooks."""
    for path, content in changes.items():
        if content is None:
            (vault.path / path).unlink()
        else:
            write(vault.path, path, content)
    git(vault.path, "add", "--all")
    git(vault.path, "commit", "--no-verify", "-m", message)
    return git(vault.path, "rev-parse", "HEAD")


def move(vault, path, folder="memory/archive"):
    """Move a file as `mv` would, and return its new path."""
    destination = f"{folder}/{path.rpartition('/')[2]}"
    write(vault.path, destination, (vault.path / path).read_bytes())
    (vault.path / path).unlink()
    return destination


def sync_merge(vault, ours, theirs, merged):
    """Make two lines of history and join them as sync does, with `merged` on top of our side."""
    git(vault.path, "switch", "-c", "theirs")
    other = commit_by_hand(vault, "Theirs", theirs)
    git(vault.path, "switch", "main")
    local = commit_by_hand(vault, "Ours", ours)
    tree = commit_by_hand(vault, "Draft", merged) + "^{tree}"
    message = "Sync\n\nAction: sync\nActor: cli\n"
    merge = git(vault.path, "commit-tree", tree, "-p", local, "-p", other, "-m", message)
    git(vault.path, "reset", "--hard", merge)
    return merge
