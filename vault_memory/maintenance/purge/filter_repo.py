"""Writing the cleaned history, with git-filter-repo.

It works in a scratch repository that borrows the vault's objects, so the vault is untouched until
its refs move. It runs as a process of its own, because it keeps global state and prints.
"""

import json
import os
import subprocess
import sys
from typing import Any

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush, remove_tree, rename
from vault_memory.base.git_plumbing import isolated_environment
from vault_memory.git.objects import Objects
from vault_memory.git.repository import Repository
from vault_memory.maintenance.purge.inventory import StoredVersion
from vault_memory.maintenance.purge.plan import PurgePlan
from vault_memory.maintenance.purge.rules import PurgeRules
from vault_memory.scanner.tombstones import Tombstone


def rewrite(plan: PurgePlan) -> dict[str, str | None]:
    """Add the new commits to the vault's objects, and return each ref's new target."""
    refs = {ref: target for ref, target in plan.refs.items() if ref not in plan.proposals}
    if not refs:
        return dict.fromkeys(plan.proposals)
    repository = plan.inventory.repository
    folder = repository.state.rewrite
    remove_tree(folder)
    try:
        folder.mkdir(parents=True)
        scratch = Repository(folder)
        scratch.create()
        borrowed = (repository.git_dir / "objects").resolve()
        (scratch.git_dir / "objects/info/alternates").write_text(f"{borrowed}\n")
        Objects(scratch).set_refs(refs)
        # The limit puts all new objects in packs.
        scratch.configure({"core.bare": "true", "fastimport.unpackLimit": "0"})
        _run(scratch, plan, [*refs])
        moved = Objects(scratch).refs()
        _move_packs(scratch, repository)
    finally:
        remove_tree(folder)
    return {ref: moved.get(ref) for ref in plan.refs}


def _move_packs(scratch: Repository, repository: Repository) -> None:
    """Move the new packs into the vault. A fetch would copy every file, and hold the largest in memory."""
    folder = repository.git_dir / "objects" / "pack"
    folder.mkdir(exist_ok=True)
    for index in (scratch.git_dir / "objects" / "pack").glob("pack-*.idx"):
        for file in (index.with_suffix(".pack"), index):  # git uses a pack once it has an index
            flush([file])
            rename(file, folder / file.name)
            flush([folder])


def _run(scratch: Repository, plan: PurgePlan, refs: list[str]) -> None:
    """Run `_filter` in a child process, which reads its job as JSON."""
    inventory, rules = plan.inventory, plan.rules

    def without_secrets(version: StoredVersion) -> str:
        """Add a redacted file to the vault's objects, and return its blob id."""
        if not rules.redactor.changes(version):
            return version.blob
        draft = scratch.work_tree / "redacted"
        with draft.open("wb") as file:
            file.writelines(rules.redactor.redacted(version))
        return inventory.objects.store_file(draft)

    tips = {inventory.objects.resolve(ref) or "" for ref in refs if ref.startswith("refs/tags/")}
    boundary = {parent for commit in plan.rewritten for parent in inventory.parents[commit]} | tips
    files = [version for version in inventory.committed if version in plan.files]
    job = {
        "revisions": [*refs, *(f"^{commit}" for commit in boundary - plan.rewritten)],
        "tombstones": {tombstone.name: bytes(tombstone).decode() for tombstone in rules.tombstones},
        "touched": plan.touched,
        "paths": {version.path: rules.path(version.path) for version in files},
        "blobs": {f"{v.blob} {v.path}": plan.files[v] and without_secrets(v) for v in files},
    }
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=json.dumps(job).encode(),
        capture_output=True,
        cwd=scratch.git_dir,
        env=isolated_environment("."),
        check=False,
    )
    if done.returncode:
        reason = rules.redactor.text(done.stderr.decode(errors="replace").strip()).rpartition("\n")[2]
        raise VaultError(
            f"git-filter-repo failed, and history is unchanged: {reason}. Run `vault-memory doctor`."
        )


def _filter(job: dict[str, Any]) -> None:
    import git_filter_repo  # only the child process may have its global state

    rules = PurgeRules([Tombstone(name, marks.splitlines()) for name, marks in job["tombstones"].items()])

    def filtered(change: Any) -> Any:
        path = os.fsdecode(change.filename)
        if path not in job["paths"]:
            return change
        new_path, old = os.fsencode(job["paths"][path]), (change.blob_id or b"").decode()
        if blob := job["blobs"].get(f"{old} {path}", old):
            return git_filter_repo.FileChange(b"M", new_path, blob.encode(), change.mode)
        return git_filter_repo.FileChange(b"D", new_path)

    def on_commit(commit: Any, _metadata: object) -> None:
        message = commit.message.decode(errors="surrogateescape")
        message = rules.message(message, job["touched"].get(commit.original_id.decode()))
        commit.message = message.encode(errors="surrogateescape")
        commit.file_changes = [*map(filtered, commit.file_changes)]

    # Without --partial it would go on to repack and expire the reflog, which we do in the vault instead.
    arguments = ["--force", "--quiet", "--partial", "--refs", *job["revisions"]]
    git_filter_repo.RepoFilter(
        git_filter_repo.FilteringOptions.parse_args(arguments),
        commit_callback=on_commit,
        message_callback=rules.redactor.data,
        name_callback=rules.redactor.data,
        email_callback=rules.redactor.data,
    ).run()


if __name__ == "__main__":
    _filter(json.load(sys.stdin))
