"""Repairing HEAD, the refs and their reflogs. Git will not touch damaged ones, so this edits the files."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from vault_memory.base.git_plumbing import GitError
from vault_memory.base.text import listed
from vault_memory.git import direct
from vault_memory.git.repository import BRANCH, Repository
from vault_memory.maintenance.repair.git_files import read, scratch_repository
from vault_memory.maintenance.repair.steps import Backups, Findings

RECOVERED = "refs/heads/recovered/"
"""A cloud folder's copy of the branch NAME waits here, as `NAME-ID`, until it is merged."""

_BRANCHES = "refs/heads/"
# What git forbids in a ref's name, and Syncthing's mark for a conflicting copy.
_NOT_A_REF = re.compile(r"[\0- ~^:?*\[\\\x7f]|/\.|\.\.|\.$|@\{|\.sync-conflict-")
_REFTABLE_HEAD = b"ref: refs/heads/.invalid\n"  # the real HEAD is in a table


class RefRepair:
    """One repair of refs that are kept as files. Use it under the write lock, once the config is sound."""

    def __init__(self, repository: Repository, backups: Backups) -> None:
        self._backups, self._root = backups, repository.git_dir
        digits = 64 if direct.object_format(repository.work_tree) == "sha256" else 40
        self._id = f"[0-9a-f]{{{digits}}}"

    def run(self) -> Findings:
        yield from self._repair_reflogs()
        yield from self._repair_packed_refs()
        yield from self._repair_loose_refs()
        yield from self._repair_head()
        yield from self._rename_copies()

    def _repair_reflogs(self) -> Findings:
        entry = re.compile(f"{self._id} {self._id} [^\\0]*> \\d+ [-+]\\d{{4}}(\t[^\\0]*)?\n".encode())
        damaged = [name for name, file in self._files("logs") if self._drop_bad_lines(file, entry)]
        if damaged:
            yield "repaired", f"removed the unreadable lines of git's {listed(damaged)}"

    def disagrees_with_reflog(self) -> bool:
        """Return whether the branch differs from its reflog, as when its newest value was lost."""
        branch = (self._value(self._root / "HEAD") or "").removeprefix("ref: ")
        tip = self._value(self._root / branch) or self._packed().get(branch)
        return self._last_logged(branch) not in (None, tip)

    def _repair_packed_refs(self) -> Findings:
        line = re.compile(f"(# pack-refs with:[a-z -]*|\\^{self._id}|{self._id} refs/[^\\0- ]+)\n".encode())
        file = self._root / "packed-refs"
        if self._drop_bad_lines(file, line) or (file.exists() and not read(file)):
            if not read(file):
                file.unlink()  # newer gits call an empty one damaged
            yield "repaired", "removed the unreadable part of git's packed-refs, which may have held tags"

    def _repair_loose_refs(self) -> Findings:
        """Set each unreadable or missing ref to the last value in its reflog."""
        loose = {name: self._value(file) for name, file in self._files("refs") if not _NOT_A_REF.search(name)}
        logged = {
            name.removeprefix("logs/") for name, _ in self._files("logs/refs") if not _NOT_A_REF.search(name)
        }
        damaged = {name for name, value in loose.items() if value is None}
        for name in sorted(damaged | (logged - loose.keys() - self._packed().keys())):
            if not name.endswith("/HEAD") and (last := self._last_logged(name)):
                self._backups.replace(self._root / name, f"{last}\n".encode())
                yield "repaired", f"{name} was damaged or missing, and was restored from its reflog"
            elif name in damaged:
                self._backups.remove(self._root / name)
                yield "repaired", f"removed {name}, which was damaged"

    def _repair_head(self) -> Findings:
        file, branches = self._root / "HEAD", self._branches()
        head = self._value(file) or ""
        # A branch without commits is valid, but a truncated or garbled name is not.
        is_well_formed = head.isprintable() and not _NOT_A_REF.search(head[5:]) and read(file).endswith(b"\n")
        if head and (is_well_formed or head.removeprefix("ref: ") in branches):
            return
        switches = re.findall(
            r"\tcheckout: moving from \S+ to (\S+)", os.fsdecode(read(self._root / "logs/HEAD"))
        )
        last_chosen = [name for name in branches if switches and name == _BRANCHES + switches[-1]]
        at_head = [name for name in branches if self._last_logged(name) == self._last_logged("HEAD")]
        name = _likeliest_branch(last_chosen or at_head or branches)
        self._backups.replace(file, os.fsencode(f"ref: {name}\n"))
        yield "repaired", f"HEAD was damaged, and points at {name} again"

    def _rename_copies(self) -> Findings:
        """Remove the files that are not refs, but keep the commit that a copy of a branch points at."""
        branches = sorted(name.removeprefix(_BRANCHES) for name in self._branches() or [_BRANCHES + BRANCH])
        for name, file in [*self._files("refs"), *self._files("logs/refs")]:
            if not _NOT_A_REF.search(name):
                continue
            value, path = self._value(file) or "", name.split("/", 2)[-1]
            originals = [branch for branch in branches if path.startswith(branch)]
            if name.startswith("refs/heads") and originals and re.fullmatch(self._id, value):
                self._backups.replace(self._root / f"{RECOVERED}{originals[-1]}-{value[:8]}", read(file))
            self._backups.remove(file)
            yield "repaired", f"removed {name} from git's folder. Cloud folders leave such copies"

    def _drop_bad_lines(self, file: Path, pattern: re.Pattern[bytes]) -> bool:
        data = read(file)
        good = b"".join(filter(pattern.fullmatch, re.findall(rb"[^\n\0]*\n", data)))
        if good != data:
            self._backups.replace(file, good)
        return good != data

    def _files(self, folder: str) -> list[tuple[str, Path]]:
        files = sorted(file for file in (self._root / folder).rglob("*") if file.is_file())
        return [(file.relative_to(self._root).as_posix(), file) for file in files if file.suffix != ".lock"]

    def _value(self, file: Path) -> str | None:
        text = os.fsdecode(read(file)).strip()
        return text if re.fullmatch(f"(?!0+$){self._id}|ref: refs/[^\\0- ]+", text) else None

    def _packed(self) -> dict[str, str]:
        rows = re.findall(f"(?m)^({self._id}) (.*)", os.fsdecode(read(self._root / "packed-refs")))
        return {name: value for value, name in rows}

    def _branches(self) -> list[str]:
        return [*filter(is_working_branch, {*self._packed(), *dict(self._files("refs/heads"))})]

    def _last_logged(self, name: str) -> str | None:
        entries = read(self._root / "logs" / name).split(b"\n")[:-1]
        value = entries[-1].split()[1].decode() if entries else ""
        return value if value.strip("0") else None


def _likeliest_branch(refs: Iterable[str]) -> str:
    branches, usual = [*filter(is_working_branch, refs)], (_BRANCHES + BRANCH, f"{_BRANCHES}master")
    return next((name for name in usual if name in branches), min(branches, default=usual[0]))


def is_working_branch(name: str) -> bool:
    """Return whether a ref is a branch that a person may be on, and not a proposal or a copy."""
    is_ours = name.startswith((RECOVERED, f"{_BRANCHES}proposals/"))
    return name.startswith(_BRANCHES) and not is_ours and not _NOT_A_REF.search(name)


def repair_reftable(repository: Repository, backups: Backups) -> Findings:
    """List only the tables that git can read. That may leave the branch at an older commit, or at none."""
    root, folder = repository.git_dir, repository.git_dir / "reftable"
    folder.mkdir(exist_ok=True)
    if read(root / "HEAD") != _REFTABLE_HEAD:
        backups.replace(root / "HEAD", _REFTABLE_HEAD)
        yield "repaired", "HEAD was damaged, and was written again"
    listing, present = read(folder / "tables.list"), sorted(file.name for file in folder.glob("0x*.ref"))
    names = os.fsdecode(listing).split()
    is_intact = listing.endswith(b"\n") and set(names).issubset(present)
    readable = [*_readable(repository, [folder / name for name in (names if is_intact else present)])]
    if is_intact and readable == names:
        return
    backups.replace(folder / "tables.list", "".join(f"{name}\n" for name in readable).encode())
    for name in set(present).difference(readable):
        backups.remove(folder / name)
    if not repository.attempt("rev-parse", "--verify", "--quiet", "HEAD").stdout:
        refs = os.fsdecode(repository.run("for-each-ref", "--format=%(refname)")).split()
        repository.run("symbolic-ref", "HEAD", _likeliest_branch(refs))
    yield "repaired", "git's reftable was damaged, and lists the tables that can be read"
    if readable != present or not set(readable).issuperset(name for name in names if name.endswith(".ref")):
        yield "warning", "a table of refs is lost, with any tag, side branch or proposal that only it held"


def _readable(repository: Repository, tables: list[Path]) -> Iterator[str]:
    """Yield the tables that git can read in isolation. Compacting a table reads every block."""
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
