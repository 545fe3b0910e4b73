"""Reading and making git's objects, without touching the work tree or the index."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from vault_memory.base.errors import VaultError
from vault_memory.git.environment import object_format
from vault_memory.git.first_seen import blob_id
from vault_memory.git.message import CommitMessage
from vault_memory.git.repository import Repository
from vault_memory.scanner.commits import read_objects

FILE, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


class Blob(NamedTuple):
    id: str
    mode: str = FILE


Tree = Mapping[str, Blob]
Difference = dict[str, tuple[Blob | None, Blob | None]]
"""Each path that differs, with what it was and what it is."""


class Objects:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._read: dict[str, bytes] = {}

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run git on history as a remote would get it, whatever `git replace` shows in its place."""
        return self.repository.run(*arguments, stdin=stdin, env={"GIT_NO_REPLACE_OBJECTS": "1"})

    def require_whole_history(self) -> None:
        if (self.repository.git_dir / "shallow").exists():
            raise VaultError(
                f"{self.repository.work_tree} is a shallow clone, so its older commits cannot be searched. "
                "There, run `git fetch --unshallow`, then try again."
            )

    def commits(self, *revisions: str) -> list[str]:
        return self.git("rev-list", "--ignore-missing", *revisions, "--").decode().split()

    def resolve(self, name: str) -> str | None:
        return next(iter(self.commits("-1", name)), None)

    def descends(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or not self.commits("-1", ancestor, f"^{commit}")

    def merge_bases(self, one: str, other: str) -> list[str]:
        return [
            line[1:] for line in self.git("rev-parse", f"{one}...{other}").decode().split() if "^" in line
        ]

    def refs(self) -> dict[str, str]:
        """Every ref that is not merely another name for a ref."""
        listing = os.fsdecode(self.git("for-each-ref", "--format=%(refname) %(objectname) %(symref)"))
        return {row[0]: row[1] for row in map(str.split, listing.splitlines()) if len(row) == 2}

    def set_refs(self, refs: Mapping[str, str | None]) -> None:
        """Move refs together. None deletes one."""
        orders = (f"update {name} {to}\n" if to else f"delete {name}\n" for name, to in refs.items())
        self.git("update-ref", "--stdin", stdin=os.fsencode("".join(orders)))

    def tree(self, commit: str, *paths: str) -> dict[str, Blob]:
        listing = os.fsdecode(self.git("ls-tree", "-r", "-z", commit, "--", *paths))
        rows = (row.partition("\t") for row in listing.split("\0")[:-1])
        return {path: Blob(about.rpartition(" ")[2], about[:6]) for about, _, path in rows}

    def difference(self, old: str | None, new: str) -> Difference:
        if old is None:
            return {path: (None, blob) for path, blob in self.tree(new).items()}
        fields = os.fsdecode(self.git("diff-tree", "-r", "-z", "--no-renames", old, new)).split("\0")
        found: Difference = {}
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old_id, new_id, letter = change[1:].split()
            found[path] = (
                None if letter == "A" else Blob(old_id, old_mode),
                None if letter == "D" else Blob(new_id, new_mode),
            )
        return found

    def load(self, blobs: Iterable[Blob]) -> None:
        """Read many blobs with one process, ahead of `read`."""
        wanted = {blob.id for blob in blobs if blob.mode != SUBMODULE} - self._read.keys()
        self._read.update(read_objects(self.git, [*wanted]))

    def read(self, blob: Blob) -> bytes:
        """A blob's bytes. A submodule has none."""
        if blob.id not in self._read:
            self.load([blob])
        return self._read.get(blob.id, b"")

    def store(self, data: bytes, mode: str = FILE) -> Blob:
        blob = Blob(
            self.git("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip(), mode
        )
        self._read[blob.id] = data
        return blob

    def commit(self, parents: list[str], changes: Mapping[str, Blob | None], message: CommitMessage) -> str:
        """Make a commit that is its first parent with `changes`. No ref moves, and no hook runs."""
        with tempfile.TemporaryDirectory() as scratch:
            index = Path(scratch, "index")
            variables = {"GIT_INDEX_FILE": str(index)}
            self.repository.run("read-tree", parents[0], env=variables)
            stage(self.repository, index, changes)
            tree = self.repository.run("write-tree", env=variables).decode().strip()
        lineage = (part for parent in parents for part in ("-p", parent))
        made = self.repository.run(
            "commit-tree", *lineage, tree, stdin=str(message).encode(), env=message.identity
        )
        return made.decode().strip()


def stage(repository: Repository, index: Path, changes: Mapping[str, Blob | None]) -> None:
    """Put blobs into an index file as they are, whatever .gitattributes says. None removes a path."""
    nothing = "0" * len(blob_id(b"", object_format(repository.work_tree)))
    rows = [f"0 {nothing}\t{path}\0" for path, blob in changes.items() if blob is None]
    rows += [f"{blob.mode} {blob.id}\t{path}\0" for path, blob in changes.items() if blob]
    repository.run(
        *("update-index", "-z", "--index-info"),
        stdin=os.fsencode("".join(rows)),
        env={"GIT_INDEX_FILE": str(index)},
    )
