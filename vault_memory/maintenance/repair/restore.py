"""`doctor --restore`: restoring files from history."""

from collections.abc import Iterator
from pathlib import Path

from vault_memory.base.files import replace_file
from vault_memory.base.text import legible, listed, plural
from vault_memory.git import log
from vault_memory.git.objects import Objects
from vault_memory.maintenance.repair.git_files import read
from vault_memory.maintenance.repair.steps import Backups, Findings
from vault_memory.store import Store
from vault_memory.store.format import layout
from vault_memory.store.write import missing
from vault_memory.store.write.writer import exclusive

_BLANK = b"\0 \r\n"


def restore(store: Store, backups: Backups) -> Findings:
    """Restore files that were emptied or filled with zeros, and those whose deletion is held back."""
    problems = store.read(lambda view: view.catalog.problems())
    suspects = {problem.path for problem in problems if problem.rule in ("empty", "not-text")}
    with exclusive(store.vault) as repository:
        yield from _restore_texts(store, Objects(repository), suspects, backups)
        gone = missing.find(repository, repository.status())
        if paths := sorted(gone.unconfirmed | gone.evicted):
            missing.restore(repository, paths)
            names = listed([*map(store.guard.safe_name, paths)])
            yield "repaired", f"brought back {plural(len(paths), 'missing file')}: {names}"


def _restore_texts(store: Store, objects: Objects, paths: set[str], backups: Backups) -> Findings:
    committed = {path: blob for path, blob in objects.tree("HEAD").items() if path in paths}
    restored, lost = [], []
    for path in sorted(paths):
        file = store.tree.locate(path)
        if not file.is_file() or not _is_damaged(path, data := read(file)):
            continue
        good = objects.read(committed[path]) if path in committed else None
        if good is not None and _is_damaged(path, good):  # the damage itself was committed
            good = next(
                (old for old in _versions(store.vault.root, path) if not _is_damaged(path, old)), None
            )
        if good is None:
            lost.append(path)
        elif read(file) == data:  # or else someone has just saved it
            if data.strip(_BLANK):  # what is left may be an edit that was never committed
                backups.keep(file)
            replace_file(file, good, file.stat().st_mode & 0o777)
            restored.append(path)
    if restored:
        yield "repaired", f"gave {plural(len(restored), 'file')} the last committed text: {listed(restored)}"
    if lost:
        yield "warning", f"could not bring back {listed(lost)}, since no commit has the text"


def _versions(vault: Path, path: str) -> Iterator[bytes]:
    for commit in log.commits(vault, "HEAD", path=path):
        if blob := log.resolve(vault, f"{commit.id}:{path}"):
            yield from log.blobs(vault, [blob], layout.size_limit(path)).values()


def _is_damaged(path: str, data: bytes) -> bool:
    if not data.strip(_BLANK):
        return True
    is_text = layout.is_markdown(path) or layout.is_own_file(path)
    return is_text and (not (text := legible(data)).strip() or "\0" in text)
