"""Repairing refs that are kept in git's reftable format: a list of tables, each newer than the one before."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from vault_memory.git.repository import GitError, Repository
from vault_memory.maintenance.repair.backups import Backups
from vault_memory.maintenance.repair.findings import Findings
from vault_memory.maintenance.repair.git_files import read, scratch_repository
from vault_memory.maintenance.repair.refs import likeliest_branch

_HEAD = b"ref: refs/heads/.invalid\n"  # the real HEAD is in a table


def mend(repository: Repository, keeper: Backups) -> Findings:
    """List only the tables that git can read. That may leave the branch at an older commit, or at none."""
    root, folder = repository.git_dir, repository.git_dir / "reftable"
    folder.mkdir(exist_ok=True)
    if read(root / "HEAD") != _HEAD:
        keeper.replace(root / "HEAD", _HEAD)
        yield "repaired", "HEAD was damaged, and was written again"
    listing, present = read(folder / "tables.list"), sorted(file.name for file in folder.glob("0x*.ref"))
    names = os.fsdecode(listing).split()
    is_whole = listing.endswith(b"\n") and set(names).issubset(present)
    readable = [*_readable(repository, [folder / name for name in (names if is_whole else present)])]
    if is_whole and readable == names:
        return
    keeper.replace(folder / "tables.list", "".join(f"{name}\n" for name in readable).encode())
    for name in set(present).difference(readable):
        keeper.remove(folder / name)
    if not repository.run("rev-parse", "--verify", "--quiet", "HEAD", success=(0, 1)):
        refs = os.fsdecode(repository.run("for-each-ref", "--format=%(refname)")).split()
        repository.run("symbolic-ref", "HEAD", likeliest_branch(refs))
    yield "repaired", "git's reftable was damaged, and lists the tables that can be read"
    if readable != present or not set(readable).issuperset(name for name in names if name.endswith(".ref")):
        yield "warning", "a table of refs is lost, with any tag, side branch or proposal that only it held"


def _readable(repository: Repository, tables: list[Path]) -> Iterator[str]:
    """Have git read each table alone. Compacting it reads every block."""
    with scratch_repository(repository, reftable=True) as scratch:
        folder = scratch.git_dir / "reftable"
        for table in tables:
            shutil.copyfile(table, folder / table.name)
            (folder / "tables.list").write_text(f"{table.name}\n")
            try:
                scratch.run("for-each-ref", "--format=%(refname)")
                scratch.run("reflog", "list")
                scratch.run("pack-refs")
            except GitError:
                continue
            yield table.name
