"""Finding the files that git would pass through a filter, such as git-crypt or LFS.

Filters are unsupported. The scanner, merges and purges all need a commit to hold the file's own
bytes, and leaving a filter out would commit plain text that the owner believes to be encrypted.
"""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line, plural
from vault_memory.git.environment import ask_as_user
from vault_memory.git.repository import Repository, nul_separated
from vault_memory.scanner import redact

# These count even in a fresh clone, where their programs are not set up yet.
_ENCRYPTS_OR_OFFLOADS = re.compile(
    r"crypt|secret|cipher|sops|gpg|pgp|openssl|strongbox|\b(git-?)?age|lfs|annex"
)


def filtered(repository: Repository, paths: Collection[str]) -> dict[str, str]:
    """Map those of `paths` that must not be committed without their filter to its name.

    Such a filter is set up in this repository, marked as required, or known by its name. Git itself
    treats any other as optional, so an attribute that merely arrives from a remote stops no write.
    """
    return _essential(repository, _named(repository, paths))


def refuse(repository: Repository, paths: Collection[str]) -> None:
    """Raise if any of `paths` must not be committed."""
    if found := filtered(repository, paths):
        raise VaultError(f"Nothing was saved. {explanation(found)}")


def warning(repository: Repository, paths: Collection[str] | None = None) -> str | None:
    """Say which files have a filter of any kind: of `paths`, or else of the vault's and a new entry's."""
    if paths is None:
        listing = repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        named = _named(repository, os.fsdecode(listing).split("\0")[:-1])
        named = named or _named(repository, ["memory/*.md"])
    else:
        named = _named(repository, paths)
    if essential := _essential(repository, named):
        return explanation(essential)
    return f"{_unsupported(named)}, so such files are committed as they are, unencrypted." if named else None


def explanation(found: Mapping[str, str]) -> str:
    return (
        f"{_unsupported(found)}, so vault-memory commits no such file. Remove `filter=` from .gitattributes "
        "to store them as they are, unencrypted. For privacy, use an encrypted disk and a private remote."
    )


def _unsupported(found: Mapping[str, str]) -> str:
    path, name = (one_line(redact(text), 100) for text in min(found.items()))
    others = f" and {plural(len(found) - 1, 'other file')}" if len(found) > 1 else ""
    return (
        f"Git's attributes set the filter {name} for {path}{others}. "
        "Filters such as git-crypt and LFS are unsupported"
    )


def _named(repository: Repository, paths: Collection[str]) -> dict[str, str]:
    parents = map(Path, {path.rpartition("/")[0] for path in paths})
    folders = {folder for parent in parents for folder in (parent, *parent.parents)}
    files = [repository.work_tree / folder / ".gitattributes" for folder in folders]
    if not paths or not any(map(_names_a_filter, (*files, repository.git_dir / "info" / "attributes"))):
        return {}
    output = repository.run("check-attr", "-z", "--stdin", "filter", stdin=nul_separated([*paths]))
    fields = os.fsdecode(output).split("\0")
    return {
        path: name
        for path, name in zip(fields[::3], fields[2::3], strict=False)
        if name not in ("unspecified", "unset", "set")
    }


def _names_a_filter(file: Path) -> bool:
    with suppress(OSError):
        return b"filter=" in file.read_bytes()
    return False


def _essential(repository: Repository, named: Mapping[str, str]) -> dict[str, str]:
    if not named:
        return {}
    here = repository.run("config", "--name-only", "--get-regexp", r"^filter\.", success=(0, 1))
    anywhere = ask_as_user(repository.work_tree, "config", "--bool", "--get-regexp", r"^filter\..*\.required")
    names = {
        *re.findall(r"(?m)^filter\.(.+)\.(?:clean|process)$", os.fsdecode(here)),
        *re.findall(r"(?m)^filter\.(.+)\.required true$", anywhere or ""),
    }
    return {
        path: name
        for path, name in named.items()
        if name in names or _ENCRYPTS_OR_OFFLOADS.search(name.lower())
    }
