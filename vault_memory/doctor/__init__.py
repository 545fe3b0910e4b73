"""Checking an installation, and repairing whatever can be repaired without touching anyone's text."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vault_memory import overview, sessions
from vault_memory.errors import VaultError, explaining_os_errors
from vault_memory.git import environment, hooks, locks
from vault_memory.git.repository import GitError, Repository
from vault_memory.store import Store
from vault_memory.store.journal import Journal
from vault_memory.store.reader import View
from vault_memory.store.writer import exclusive
from vault_memory.text import counted, decode

_OLDEST_GIT = (2, 32)

State = Literal["ok", "repaired", "warning", "problem"]
Findings = Iterator[tuple[State, str]]


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    detail: str


def examine(store: Store, *, restore: bool = False) -> list[Check]:
    """Run every check. With `restore`, emptied files get their last committed text back."""
    steps: dict[str, Callable[[Store], Findings]] = {
        "git": _git,
        "home": _home,
        "settings": _settings,
        "hooks": _hooks,
        "repository": _repository,
        **({"restore": _restore} if restore else {}),
        "index": _index,
        "files": _files,
        "conversations": _conversations,
    }
    checks = []
    for name, step in steps.items():
        try:
            with explaining_os_errors():
                for state, detail in step(store):
                    checks.append(Check(name, state, detail))
        except VaultError as error:
            checks.append(Check(name, "problem", str(error)))
        except Exception as error:  # noqa: BLE001  (the other checks may still tell why)
            checks.append(Check(name, "problem", store.guard.redact(f"{type(error).__name__}: {error}")))
    return checks


def _git(store: Store) -> Findings:
    version = re.search(r"(\d+)\.(\d+)", environment.ask(Path(os.sep), "version") or "")
    if version and tuple(map(int, version.groups())) >= _OLDEST_GIT:
        yield "ok", f"version {version[0]}"
    else:
        yield "problem", "git {}.{} or later is needed. Upgrade it.".format(*_OLDEST_GIT)


def _home(store: Store) -> Findings:
    root = store.home.root
    store.home.create()
    private = (store.home.vault, store.home.data, store.home.state)
    exposed = [folder for folder in private if folder.exists() and folder.stat().st_mode & 0o077]
    if exposed and root.stat().st_mode & 0o077 and sys.platform != "win32":
        for folder in exposed:
            folder.chmod(0o700)
        yield "repaired", f"other users could read the memory in {root}; now only you can"
    else:
        yield "ok", str(root)


def _settings(store: Store) -> Findings:
    warnings = store.config.warnings
    yield from (("problem", warning) for warning in warnings)
    if not warnings:
        yield "ok", str(store.home.config)


def _repository(store: Store) -> Findings:
    with exclusive(store.home) as repository:
        for lock in locks.clear_leftovers(repository):
            yield "repaired", f"removed {lock.name}, which a stopped git left behind"
        with locks.holding_index(repository):
            if Journal(repository).recover():
                yield "repaired", "settled a write that was cut short"
        try:
            repository.run("ls-files", "--unmerged")
        except GitError:
            repository.head()  # if this fails too, the index is not what is wrong
            (repository.git_dir / "index").replace(repository.git_dir / "index.damaged")
        if not (repository.git_dir / "index").exists() and repository.head():
            repository.run("read-tree", "HEAD")
            yield "repaired", "rebuilt git's index"
    store.write(lambda _: None, hand_edits=False)
    try:
        Repository(store.home.vault).run("fsck", "--connectivity-only", "--no-dangling", "--no-progress")
    except GitError as error:
        remedy = "Your files are intact. Restore .git from a clone, or move it away to start a new history."
        yield "problem", f"{error}\n{remedy}"
    else:
        yield "ok", "history is sound, and writes are possible"


def _hooks(store: Store) -> Findings:
    if not Repository(store.home.vault).git_dir.exists():
        store.prepare()
    with exclusive(store.home) as repository:
        if hooks.install(repository, store.home.allowed):
            yield "repaired", "installed them again"
    # Put together here, so that this file does not itself look like a leak.
    made_up = "ghp" + "_" + "Zq7Lm2Xv9Bn4Kd8Rt1Wy6Hc3Jf5Pg0Sa2Ue7"
    with tempfile.TemporaryDirectory() as folder:
        message = Path(folder, "message")
        message.write_text(made_up)
        command = ["sh", str(repository.git_dir / "hooks" / "commit-msg"), str(message)]
        done = subprocess.run(command, cwd=repository.work_tree, capture_output=True, check=False)
    if done.returncode:
        yield "ok", "a made-up token is refused"
    else:
        yield "problem", "a made-up token got through. Reinstall vault-memory, then run this again."


def _restore(store: Store) -> Findings:
    with exclusive(store.home) as repository:
        for problem in store.read(lambda view: view.catalog.problems()):
            is_blank = problem.rule == "empty" and not decode(store.tree.read(problem.path) or b"").strip(
                "\0 \n"
            )
            if is_blank and repository.run("ls-tree", "HEAD", "--", problem.path):
                repository.run("checkout", "HEAD", "--", problem.path)
                yield "repaired", f"{problem.path} has its last committed text again"


def _index(store: Store) -> Findings:
    count = reindex(store, keep_vectors=True)
    yield "ok", f"rebuilt from the files, with {counted(count, 'entry', 'entries')}"
    if store.config.semantic_search:
        from vault_memory.semantic import loading

        try:
            loading.load(store)
        except VaultError as error:
            yield "warning", f"searching by words only. {error}"


def _files(store: Store) -> Findings:
    problems = store.read(lambda view: overview.problems(view.catalog))
    yield from (("problem" if problem.withheld else "warning", str(problem)) for problem in problems)
    if not problems:
        yield "ok", "every file is served"


def _conversations(store: Store) -> Findings:
    archive = sessions.archive_of(store)
    archive.check()
    yield from (("warning", warning) for warning in archive.warnings())
    conversations, messages = archive.counts()
    yield "ok", f"{conversations:,} indexed, with {counted(messages, 'message')}"


def reindex(store: Store, *, keep_vectors: bool = False) -> int:
    """Rebuild the caches from the files, and count the entries."""

    def rebuild(view: View) -> int:
        view.update_index()
        return len(view.catalog.keys())

    with explaining_os_errors():
        store.reader.erase(keep_vectors=keep_vectors)
    return store.read(rebuild)
