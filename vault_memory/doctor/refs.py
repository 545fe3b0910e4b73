"""Repairing HEAD, the refs and their reflogs. Git will not touch damaged ones, so this edits the files."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from vault_memory.doctor.findings import Findings, listed
from vault_memory.doctor.git_files import read, scratch_repository, uses_reftable
from vault_memory.doctor.keeper import Keeper
from vault_memory.git import environment
from vault_memory.git.repository import BRANCH, GitError, Repository

RECOVERED = "refs/heads/recovered/"
"""A cloud folder's copy of the branch NAME waits here, as `NAME-ID`, until it is merged."""

_BRANCHES = "refs/heads/"
# What git allows in no ref's name, and Syncthing's mark for a conflicting copy.
_STRAY = re.compile(r"[\0- ~^:?*\[\\\x7f]|/\.|\.\.|\.$|@\{|\.sync-conflict-")
_REFTABLE_HEAD = b"ref: refs/heads/.invalid\n"


class RefRepair:
    """Use it under the write lock, once the config is sound."""

    def __init__(self, repository: Repository, keeper: Keeper) -> None:
        self.may_be_behind = False  # whether the branch may now point at an older commit than it did
        self._repository, self._keeper, self._root = repository, keeper, repository.git_dir
        digits = 64 if environment.object_format(repository.work_tree) == "sha256" else 40
        self._id = f"[0-9a-f]{{{digits}}}"

    def run(self) -> Findings:
        for folder in ("objects", "refs"):
            (self._root / folder).mkdir(exist_ok=True)
        if uses_reftable(self._repository):
            yield from self._mend_reftable()
            return
        yield from self._mend_reflogs()
        yield from self._mend_packed_refs()
        yield from self._mend_loose_refs()
        yield from self._mend_head()
        yield from self._rename_copies()

    def _mend_reflogs(self) -> Findings:
        entry = re.compile(f"{self._id} {self._id} [^\\0]*> \\d+ [-+]\\d{{4}}(\t[^\\0]*)?\n".encode())
        damaged = [name for name, file in self._files("logs") if self._drop_bad_lines(file, entry)]
        if damaged:
            yield "repaired", f"removed the unreadable lines of git's {listed(damaged)}"

    def _mend_packed_refs(self) -> Findings:
        line = re.compile(f"(# pack-refs with:[a-z -]*|\\^{self._id}|{self._id} refs/[^\\0- ]+)\n".encode())
        file = self._root / "packed-refs"
        if file.exists() and not read(file):  # newer gits call an empty one damaged
            file.unlink()
        elif self._drop_bad_lines(file, line):
            if not read(file):
                file.unlink()
        else:
            return
        yield (
            "repaired",
            "removed the unreadable part of git's packed-refs, which may have held tags",
        )

    def _mend_loose_refs(self) -> Findings:
        """Give each unreadable or missing ref the value that its reflog ends with."""
        loose = {name: self._value(file) for name, file in self._files("refs") if not _STRAY.search(name)}
        logged = {
            name.removeprefix("logs/") for name, _ in self._files("logs/refs") if not _STRAY.search(name)
        }
        damaged = {name for name, value in loose.items() if value is None}
        for name in sorted(damaged | (logged - loose.keys() - self._packed().keys())):
            if not name.endswith("/HEAD") and (last := self._last_logged(name)):
                self._keeper.replace(self._root / name, f"{last}\n".encode())
                yield "repaired", f"{name} was damaged or missing, and was restored from its reflog"
            elif name in damaged:
                self._keeper.remove(self._root / name)
                yield "repaired", f"removed {name}, which was damaged"
            else:
                continue
            self.may_be_behind |= name.startswith(_BRANCHES)  # the reflog may have lost its end too

    def _mend_head(self) -> Findings:
        head = self._value(self._root / "HEAD")
        branches = {name: self._last_logged(name) for name in self._branches()}
        last = self._last_logged("HEAD")
        if head and not (head.startswith("ref: ") and head[5:] not in branches and last in branches.values()):
            return
        on = [name for name, tip in branches.items() if tip == last] or [*branches]
        name = _likeliest(on)
        if head != f"ref: {name}":
            self._keeper.replace(self._root / "HEAD", f"ref: {name}\n".encode())
            yield (
                "repaired",
                f"HEAD was damaged, and points at {name} again",
            )

    def _rename_copies(self) -> Findings:
        """Remove the files that are no ref, but keep the commit that a copy of a branch points at."""
        branches = sorted(name.removeprefix(_BRANCHES) for name in self._branches() or [_BRANCHES + BRANCH])
        for name, file in [*self._files("refs"), *self._files("logs/refs")]:
            if not _STRAY.search(name):
                continue
            value, path = self._value(file) or "", name.split("/", 2)[-1]
            originals = [branch for branch in branches if path.startswith(branch)]
            if name.startswith("refs/heads") and originals and re.fullmatch(self._id, value):
                self._keeper.replace(self._root / f"{RECOVERED}{originals[-1]}-{value[:8]}", read(file))
            self._keeper.remove(file)
            yield "repaired", f"removed {name} from git's folder. Cloud folders leave such copies"

    def _mend_reftable(self) -> Findings:
        """List only the tables that git can read. The caller finds the branch's tip again."""
        folder = self._root / "reftable"
        if read(self._root / "HEAD") != _REFTABLE_HEAD:
            self._keeper.replace(self._root / "HEAD", _REFTABLE_HEAD)
            yield "repaired", "HEAD was damaged, and was written again"
        listing, present = read(folder / "tables.list"), sorted(file.name for file in folder.glob("0x*.ref"))
        names = os.fsdecode(listing).split()
        is_whole = listing.endswith(b"\n") and set(names).issubset(present)
        readable = [*self._readable_tables(names if is_whole else present)]
        if not is_whole or readable != names:
            self._keeper.replace(folder / "tables.list", "".join(f"{name}\n" for name in readable).encode())
            for name in set(present).difference(readable):
                self._keeper.remove(folder / name)
            self.may_be_behind = True
            yield "repaired", "git's reftable was damaged. Refs that only the damaged part held are gone"
        if not self._repository.run("rev-parse", "--verify", "--quiet", "HEAD", success=(0, 1)):
            names = self._repository.run("for-each-ref", "--format=%(refname)", _BRANCHES).decode().split()
            self._repository.run("symbolic-ref", "HEAD", _likeliest([*filter(_is_for_work, names)]))

    def _readable_tables(self, names: list[str]) -> Iterator[str]:
        with scratch_repository(self._repository, reftable=True) as scratch:
            for name in names:
                shutil.copyfile(self._root / "reftable" / name, scratch.git_dir / "reftable" / name)
                (scratch.git_dir / "reftable" / "tables.list").write_text(f"{name}\n")
                try:
                    scratch.run("for-each-ref", "--format=%(refname)")
                    scratch.run("reflog", "list")
                    scratch.run("pack-refs")
                except GitError:
                    continue
                yield name

    def _drop_bad_lines(self, file: Path, pattern: re.Pattern[bytes]) -> bool:
        data = read(file)
        good = b"".join(filter(pattern.fullmatch, re.findall(rb"[^\n\0]*\n", data)))
        if good != data:
            self._keeper.replace(file, good)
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
        """Give the branches that a person may be on, and leave out proposals and copies."""
        return [*filter(_is_for_work, {*self._packed(), *dict(self._files("refs/heads"))})]

    def _last_logged(self, name: str) -> str | None:
        entries = read(self._root / "logs" / name).split(b"\n")[:-1]
        value = entries[-1].split()[1].decode() if entries else ""
        return value if value.strip("0") else None


def _is_for_work(name: str) -> bool:
    is_ours = name.startswith((RECOVERED, f"{_BRANCHES}proposals/"))
    return name.startswith(_BRANCHES) and not is_ours and not _STRAY.search(name)


def _likeliest(branches: list[str]) -> str:
    usual = (_BRANCHES + BRANCH, f"{_BRANCHES}master")
    return next((name for name in usual if name in branches), min(branches, default=usual[0]))
