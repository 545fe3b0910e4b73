"""Asking whether git would ignore files that don't exist yet, which its status cannot say."""

import os
from pathlib import Path

from vault_memory.base import resources
from vault_memory.git.repository import Repository, nul_separated


def ignored(repository: Repository, paths: list[str]) -> list[str]:
    """Git is asked only if the owner has added rules. A vault's first rules name only droppings."""
    if not paths:
        return []
    folders = {folder for path in paths for folder in Path(path).parents}
    files = [repository.work_tree / folder / ".gitignore" for folder in folders]
    rules = {rule for file in (*files, repository.git_dir / "info" / "exclude") for rule in _rules(file)}
    if rules <= _rules(resources.TEMPLATES / "vault" / "dot-gitignore"):
        return []
    output = repository.run(
        *("check-ignore", "--no-index", "-z", "--stdin"),
        # It refuses the setting for literal paths, but expands nothing, save for a leading colon.
        stdin=nul_separated([f"./{path}" for path in paths]),
        env={"GIT_LITERAL_PATHSPECS": "0"},
        success=(0, 1),
    )
    return [path.removeprefix("./") for path in os.fsdecode(output).split("\0") if path]


def _rules(file: Path) -> set[bytes]:
    try:
        return {line for line in file.read_bytes().splitlines() if line and not line.startswith(b"#")}
    except OSError:
        return set()
