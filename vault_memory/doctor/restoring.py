"""`doctor --restore`: bringing files back from history."""

from pathlib import Path

from vault_memory.doctor.findings import Findings, listed
from vault_memory.doctor.git_files import read
from vault_memory.doctor.keeper import Keeper
from vault_memory.files import replace_file
from vault_memory.git import log
from vault_memory.store import Store, layout, missing
from vault_memory.store.writer import exclusive
from vault_memory.text import counted, legible


def restore(store: Store, keeper: Keeper) -> Findings:
    """Bring back files that were emptied or filled with zeros, and those whose deletion is held back."""
    problems = store.read(lambda view: view.catalog.problems())
    with exclusive(store.home) as repository:
        for problem in (problem for problem in problems if problem.rule in ("empty", "not-text")):
            yield from _restore_text(store, problem.path, keeper)
        gone = missing.find(repository, repository.status())
        if paths := sorted(gone.unconfirmed | gone.evicted):
            missing.restore(repository, paths)
            names = listed([*map(store.guard.shown, paths)])
            yield "repaired", f"brought back {counted(len(paths), 'missing file')}: {names}"


def _restore_text(store: Store, path: str, keeper: Keeper) -> Findings:
    file = store.tree.locate(path)
    data = read(file)
    if not file.is_file() or not _is_damaged(path, data):
        return
    if (good := _last_good(store.home.vault, path)) is None:
        yield "warning", f"{path} could not be brought back, because no commit has its text"
        return
    if data.strip(b"\0 \r\n"):  # what is left may be an edit that was never committed
        keeper.keep(file)
    replace_file(file, good, file.stat().st_mode & 0o777)
    yield "repaired", f"{path} has its last committed text again"


def _last_good(vault: Path, path: str) -> bytes | None:
    """The damage itself may have been committed, so look further back if need be."""
    for commit in log.commits(vault, "HEAD", "--", path):
        blob = log.resolve(vault, f"{commit.id}:{path}")
        for data in log.blobs(vault, [blob], layout.size_limit(path)).values() if blob else ():
            if not _is_damaged(path, data):
                return data
    return None


def _is_damaged(path: str, data: bytes) -> bool:
    if not data.strip(b"\0 \r\n"):
        return True
    is_text = layout.is_markdown(path) or layout.is_own_file(path)
    return is_text and (not (text := legible(data)).strip() or "\0" in text)
